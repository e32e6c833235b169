const { port1, port2 } =
  new MessageChannel();

let timers = 0;
(function timer() {
  if (++timers < 50) setTimeout(timer);
  else console.log("50 timers done");
})();

port1.onmessage = ({ data: n }) => {
  if (n < 50) port2.postMessage(n + 1);
  else console.log("50 messages done");
};
port2.postMessage(1);
console.log("both have started");

/* lesson
predict = true

[words.en]
title = "MessageChannel against timers"
question = "Which chain of fifty tasks ends first?"
explanation = "The messages. Both make tasks, but nested timers are clamped to 4 ms and messages never are. That is why schedulers yield with a MessageChannel."
try = "Compare the times in the console."

[words.zh-CN]
title = "MessageChannel 与定时器"
question = "哪条五十个任务的链先结束？"
explanation = "消息。两者都产生任务，但嵌套定时器有 4 毫秒下限，消息没有。所以调度器常用 MessageChannel 让出线程。"
try = "比较控制台里的时间。"
*/
