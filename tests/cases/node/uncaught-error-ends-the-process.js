// An uncaught error ends the process with code 1, after its exit listeners and before any other timer.
process.on('exit', (code) => console.log('exit', code));
setTimeout(() => {
  console.error('about to throw');
  throw new TypeError('thrown');
});
setTimeout(() => console.log('never'), 50);
