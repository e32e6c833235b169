const end = performance.now() + 100;

function later() {
  console.log("0 ms, but 100 ms late");
  setTimeout(() => console.log("1 ms"), 1);
  setTimeout(() => console.log("0 ms"), 0);
}

setTimeout(later, 0);
while (performance.now() < end);
console.log("busy for 100 ms");

/* lesson
predict = true

[words.en]
title = "Zero delay is not immediate"
question = "When does a timeout of 0 ms run?"
explanation = "A delay is the least time to wait. The callback still needs an empty stack. Chromium does not round 0 up to 1 ms, so the 0 ms timer passes the 1 ms one."
try = "Press Ctrl+Shift+B. Node does round up, and the last two lines swap."

[words.zh-CN]
title = "零延迟不等于立即"
question = "0 毫秒的定时器何时运行？"
explanation = "延迟只是最短等待时间，回调仍要等栈清空。Chromium 不会把 0 提高到 1 毫秒，所以 0 毫秒的定时器排在前面。"
try = "按 Ctrl+Shift+B。Node 会提高到 1 毫秒，最后两行顺序互换。"
*/
