setTimeout(() => console.log("timeout"));
queueMicrotask(() => console.log("micro"));

console.log("module starts");
await null;
console.log("after await null");

await new Promise((go) => setTimeout(go));
console.log("after awaiting a timer");

/* lesson
predict = true

[words.en]
title = "Top-level await"
question = "Does await in a module block the page?"
explanation = "No. The module is suspended like an async function. Microtasks and tasks run meanwhile, and only the modules that import it have to wait."
try = "Move the first line below the first await."

[words.zh-CN]
title = "顶层 await"
question = "模块里的 await 会阻塞页面吗？"
explanation = "不会。模块像 async 函数一样被挂起，其间微任务和任务照常运行，只有导入它的模块需要等待。"
try = "把第一行移到第一个 await 之后。"
*/
