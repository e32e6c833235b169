async function awaiting() {
  console.log("async starts");
  await null;
  console.log("async resumes");
}

function* yielding() {
  console.log("generator starts");
  yield;
  console.log("generator resumes");
}

const steps = yielding();
awaiting();
steps.next();
steps.next();
console.log("script ends");

/* lesson
predict = true

[words.en]
title = "async, await and generators"
question = "Who resumes a suspended function?"
explanation = "Both kinds leave the stack and keep their place. Your code resumes a generator, with next(). A microtask resumes an async function, even if there was nothing to wait for."
try = "Step by Line, and watch awaiting() leave the stack."

[words.zh-CN]
title = "async、await 与生成器"
question = "谁来恢复被挂起的函数？"
explanation = "两者都会离开栈并记住位置。生成器由你的代码用 next() 恢复；async 函数由微任务恢复，即使没有东西可等。"
try = "逐行前进，观察 awaiting() 离开调用栈。"
*/
