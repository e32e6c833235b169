// An idle page gets the refresh that is already under way, so its frame comes before a short timer.
const sleep = (delay) => new Promise((resolve) => setTimeout(resolve, delay));

function race() {
  return new Promise((resolve) => {
    setTimeout(resolve, 4, 'timer');
    requestAnimationFrame(() => resolve('frame'));
  });
}

(async () => {
  let frameWinCount = 0;
  await sleep(100);
  for (let round = 0; round < 9; round++) {
    await sleep(60 + round * 1.7);
    if ((await race()) === 'frame') frameWinCount++;
  }
  console.log('the frame usually wins:', frameWinCount > 4);
})();
