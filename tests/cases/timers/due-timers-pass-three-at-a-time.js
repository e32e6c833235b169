// A task that was queued without delay waits for at most three due timers.
const order = [];
for (let i = 0; i < 6; i++) {
  setTimeout(() => {
    order.push(i);
    if (i === 0) setTimeout(() => order.push('zero'));
  }, 200);
}
setTimeout(() => {
  const end = performance.now() + 150;
  while (performance.now() < end);
}, 100);
setTimeout(() => console.log(order.join(' ')), 500);
