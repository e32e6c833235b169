const node = document.createElement("p");

new MutationObserver((records) => {
  console.log(records.length, "records");
}).observe(node, { attributes: true });

setTimeout(() => console.log("timeout"));
node.title = "one";
queueMicrotask(() => console.log("micro"));
node.title = "two";
console.log("script ends");

/* lesson
predict = true

[words.en]
title = "MutationObserver"
question = "Two changes: how many callbacks?"
explanation = "One. The first change queues a microtask, and later changes join its list of records. So it runs before a microtask that was queued between them."
try = "Make a third change inside the microtask."

[words.zh-CN]
title = "MutationObserver"
question = "两次修改会触发几次回调？"
explanation = "一次。第一次修改排入一个微任务，之后的修改只追加记录。所以它先于两次修改之间排入的微任务。"
try = "在微任务里再做第三次修改。"
*/
