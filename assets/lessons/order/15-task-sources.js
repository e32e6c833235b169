const say = (text) => () => {
  console.log(text);
};
const post = (priority, task) =>
  scheduler.postTask(task, { priority });

post("background", say("background"));
setTimeout(say("timer 1"));
setTimeout(say("timer 2"));

let turns = 0;
post("user-blocking", function urgent() {
  console.log("urgent", ++turns);
  if (turns < 3) post("user-blocking", urgent);
});

/* lesson
predict = true

[words.en]
title = "Task sources and priorities"
question = "Does a turn take one task from each queue?"
explanation = "No: one task in all, from a queue that the browser chooses. So urgent work can starve the rest. “Macrotask” is a nickname for a task; the standard has no single macrotask queue."
try = "Step by Task. The sentence beside the ring says why each one won."

[words.zh-CN]
title = "任务源与优先级"
question = "每一轮会从每个队列各取一个任务吗？"
explanation = "不会：每轮总共只取一个，队列由浏览器选择，所以紧急工作可能饿死其他任务。“宏任务”只是任务的俗称，标准里没有单一的宏任务队列。"
try = "逐个任务前进，圆环旁的句子会说明它为何胜出。"
*/
