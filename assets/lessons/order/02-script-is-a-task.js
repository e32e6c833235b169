setTimeout(() => console.log("next task"));

queueMicrotask(() => {
  console.log("microtask");
});

console.log("script");

/* lesson
predict = true

[words.en]
title = "The script is a task"
question = "Do microtasks come before tasks, or after?"
explanation = "After: the script is itself the first task. Each task is followed by all the microtasks, and only then does the next task start."
try = "Queue a second microtask inside the timeout."

[words.zh-CN]
title = "脚本也是任务"
question = "微任务在任务之前还是之后？"
explanation = "之后：脚本本身就是第一个任务。每个任务结束后先清空微任务，下一个任务才会开始。"
try = "在定时器回调里再加入一个微任务。"
*/
