const frame = document.createElement("iframe");
document.body.append(frame);
const inner = frame.contentWindow;
const say = (text) => () => {
  console.log(text);
};

inner.setTimeout(say("frame's timer"));
queueMicrotask(say("page 1"));
inner.queueMicrotask(say("frame 2"));
queueMicrotask(say("page 3"));

/* lesson
predict = true

[words.en]
title = "Frames share a loop"
question = "Does an iframe have its own event loop?"
explanation = "Not if it has the same origin. The two can call each other, so they share one loop and one microtask queue. A long task in either blocks both."
try = "Add a busy loop at the end, and see the frame’s timer wait."

[words.zh-CN]
title = "同源框架共用循环"
question = "iframe 有自己的事件循环吗？"
explanation = "同源时没有。两者可以互相调用，所以共用一个循环和一个微任务队列，任何一方的长任务都会阻塞双方。"
try = "在末尾加一个忙循环，看框架的定时器等待。"
*/
