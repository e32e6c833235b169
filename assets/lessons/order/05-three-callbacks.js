const say = (text) => () => {
  console.log(text);
};

setTimeout(say("as a task"));
queueMicrotask(say("as a microtask"));
[1].forEach(say("synchronously"));

console.log("script ends");

/* lesson
predict = true

[words.en]
title = "Three ways to call back"
question = "Is a callback always asynchronous?"
explanation = "No. The function that receives it decides: it can call it at once, queue it as a microtask, or queue it as a task."
try = "Step by Callback (F11), and see which queue each one waits in."

[words.zh-CN]
title = "回调的三种方式"
question = "回调一定是异步的吗？"
explanation = "不一定。由接收它的函数决定：可以立即调用，也可以排为微任务或任务。"
try = "按 F11 逐个回调前进，看看每个回调在哪个队列等待。"
*/
