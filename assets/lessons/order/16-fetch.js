fetch("data:,hello")
  .then((response) => {
    console.log("headers arrive");
    return response.text();
  })
  .then((text) => console.log(text));

queueMicrotask(() => console.log("micro"));
console.log("fetch has returned");

/* lesson
predict = true

[words.en]
title = "fetch does not block"
question = "Where is the request while the script goes on?"
explanation = "The browser works on it away from the loop. When the answer arrives, a task resolves the promise, and its callbacks follow as microtasks."
try = "Rewind, and find the request under 「尚未入队」."

[words.zh-CN]
title = "fetch 不会阻塞"
question = "脚本继续运行时，请求在哪里？"
explanation = "浏览器在事件循环之外处理它。响应到达后，由一个任务兑现 Promise，回调随后作为微任务运行。"
try = "回退，在「尚未入队」下找到这个请求。"
*/
