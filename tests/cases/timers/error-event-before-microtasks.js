// A callback's exception is reported before the microtasks that it queued run.
onerror = (message, file, line, column, error) => (console.log(message, line, error.message), true);
setTimeout(() => {
  queueMicrotask(() => console.log('microtask'));
  throw new Error('late');
});
