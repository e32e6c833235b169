function escapeTime(cx, cy) {
  let x = 0, y = 0, steps = 0;
  while (steps < 200 && x * x + y * y < 4) {
    const next = x * x - y * y + cx;
    y = 2 * x * y + cy;
    x = next;
    steps++;
  }
  return steps;
}
let total = 0;
for (let row = 0; row < 300; row++) {
  for (let column = 0; column < 300; column++) {
    total += escapeTime(column / 100 - 2, row / 150 - 1);
  }
}
