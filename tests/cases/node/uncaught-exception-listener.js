process.on('uncaughtException', (error, origin) => console.log(origin, error.message));
setImmediate(() => {
  process.nextTick(() => console.log('tick'));
  throw new Error('in an immediate');
});
setImmediate(() => {
  console.log('next immediate');
  setImmediate(() => Promise.reject(new Error('in a promise')));
});
