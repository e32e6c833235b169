Promise.resolve().then(() => console.log("microtask"));
process.nextTick(() => console.log("tick"));

/* lesson
profile = "node"
predict = true

[fix]
replace = "process.nextTick"
with = "setImmediate"

[words.en]
title = "Ticks come first"
question = "Which line is printed first?"
explanation = "Node empties the tick queue before the microtask queue."
try = "Swap the two lines."

[words.zh-CN]
title = "先运行 tick"
question = "哪一行先输出？"
explanation = "Node 先清空 tick 队列，再清空微任务队列。"
try = "交换这两行。"
*/
