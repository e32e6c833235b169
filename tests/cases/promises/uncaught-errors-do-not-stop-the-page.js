// Errors that nothing handles go to the console, and later tasks still run.
Promise.reject(new RangeError('rejected'));
setTimeout(() => {
  throw new TypeError('thrown');
});
setTimeout(() => {
  console.warn('a warning');
  console.log('still running');
}, 10);
