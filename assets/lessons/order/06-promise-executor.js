console.log("before");

new Promise((resolve) => {
  console.log("executor");
  resolve();
  console.log("after resolve");
}).then(() => console.log("then"));

console.log("after");

/* lesson
predict = true

[words.en]
title = "A promise's executor"
question = "Does new Promise make code run later?"
explanation = "No. The executor runs at once, and resolve() does not leave it. Only the callbacks given to then() wait, as microtasks."
try = "Put the call to resolve() in a timeout, and watch the Promises panel."

[words.zh-CN]
title = "Promise 的执行器"
question = "new Promise 会让代码稍后运行吗？"
explanation = "不会。执行器立即运行，resolve() 也不会跳出它。只有传给 then() 的回调会作为微任务等待。"
try = "把 resolve() 放进定时器，观察 Promise 面板。"
*/
