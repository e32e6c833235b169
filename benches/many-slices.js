// Ten minutes of an animation, with tasks and microtasks between its frames.
async function chore(weight) {
  await null;
  const end = performance.now() + weight;
  while (performance.now() < end);
}

requestAnimationFrame(function tick(time) {
  for (let i = 0; i < 14; i++) setTimeout(() => chore(Math.random() < 1e-4 ? 60 : 0.01), i);
  if (time < 600_000) requestAnimationFrame(tick);
});
