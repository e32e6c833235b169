// After 100 ms with no frame, a frame goes ahead of timers. One asked for inside a frame does not.
const block = (ms) => { const end = performance.now() + ms; while (performance.now() < end); };
setTimeout(() => {
  setTimeout(() => console.log('timer'));
  requestAnimationFrame(() => {
    console.log('overdue frame');
    requestAnimationFrame(() => console.log('next frame'));
    block(40);
    setTimeout(() => console.log('timer from the frame'));
  });
  block(150);
}, 100);
