// Due timers are queued only between tasks, so a zero timer that is set later still runs first.
setTimeout(() => {
  setTimeout(() => console.log('one millisecond'), 1);
  const end = performance.now() + 10;
  while (performance.now() < end);
  setTimeout(() => console.log('zero'));
}, 100);
