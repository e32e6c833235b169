const after = (ms) => new Promise((go) => {
  setTimeout(go, ms);
});
const jobs = [
  after(20).then(() => Promise.reject()),
  after(60),
  after(100),
];

const names =
  ["allSettled", "any", "all", "race"];
for (const name of names) {
  Promise[name](jobs).then(
    () => console.log(name, "fulfils"),
    () => console.log(name, "rejects"),
  );
}

/* lesson
predict = true

[words.en]
title = "all, allSettled, any and race"
question = "The quickest job fails. Who hears first?"
explanation = "all rejects at the first failure, and race settles with the first result of either kind. any waits for a success, and allSettled for every job. None cancels a job."
try = "Make the failing job the slowest."

[words.zh-CN]
title = "all、allSettled、any 与 race"
question = "最快的工作失败了，谁先得知？"
explanation = "all 遇到第一个失败就拒绝，race 采用第一个结果。any 等待一次成功，allSettled 等待全部完成。它们都不会取消工作。"
try = "让失败的工作变成最慢的。"
*/
