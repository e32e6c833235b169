const say = (text) => () => {
  console.log(text);
};

setImmediate(say("immediate"));

Promise.resolve().then(() => {
  console.log("promise 1");
  process.nextTick(say("tick 2"));
  queueMicrotask(say("promise 2"));
});

process.nextTick(say("tick 1"));

/* lesson
profile = "node"
predict = true

[words.en]
title = "nextTick, promises and setImmediate"
question = "Is nextTick a microtask?"
explanation = "No. It has a queue of its own, which Node empties before the microtasks. A tick that is queued by a microtask waits until every microtask has run."
try = "Add await 0 to make this an ES module. Its promises then come first."

[words.zh-CN]
title = "nextTick、Promise 与 setImmediate"
question = "nextTick 是微任务吗？"
explanation = "不是。它有自己的队列，Node 先清空它再运行微任务。由微任务排入的 tick 要等所有微任务运行完。"
try = "加上 await 0 使其成为 ES 模块，Promise 就会排在前面。"
*/
