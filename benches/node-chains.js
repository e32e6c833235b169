// Times chains of `setImmediate` and `process.nextTick`. Run it with `node`, and with `loopscope run --profile node`.
const LINKS = 300000;
const chain = (name, queue) => new Promise((resolve) => {
  const start = performance.now();
  let links = 0;
  queue(function link() {
    if (++links < LINKS) queue(link);
    else resolve(console.log(name, (((performance.now() - start) * 1000) / LINKS).toFixed(2), 'µs a link'));
  });
});
chain('setImmediate', setImmediate).then(() => chain('nextTick', process.nextTick));
