onunhandledrejection = (event) => {
  event.preventDefault();
  console.log("unhandled", event.reason);
};
onrejectionhandled = (event) => {
  console.log("handled late", event.reason);
};

const a = Promise.reject("a");
const b = Promise.reject("b");
const say = (x) => console.log("caught", x);

queueMicrotask(() => a.catch(say));
setTimeout(() => b.catch(say), 50);

/* lesson
predict = true

[words.en]
title = "Unhandled rejections"
question = "How long do you have to add a catch?"
explanation = "Until a task that is queued after the microtasks have drained. That task reports what is still unhandled. A later catch still works, and fires rejectionhandled."
try = "Remove preventDefault() to see the error in the console."

[words.zh-CN]
title = "未处理的拒绝"
question = "还有多少时间可以加上 catch？"
explanation = "微任务清空后会排入一个任务，报告仍未处理的拒绝。之后再加的 catch 依然有效，并触发 rejectionhandled。"
try = "删去 preventDefault()，在控制台查看错误。"
*/
