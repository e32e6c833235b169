function greet(name) {
  console.log("hello", name);
}

function main() {
  setTimeout(() => greet("timer"));
  greet("world");
  console.log("main returns");
}

main();
console.log("script ends");

/* lesson
[words.en]
title = "The call stack"
question = "Why is the timer greeted last?"
explanation = "A call goes on the stack, and a return takes it off. The loop starts new work only when the stack is empty, so running code is never interrupted."
try = "This has already run. Press Ctrl+F7 to rewind, then Line (F10) again and again. Watch the stack and the queues on the right."

[words.zh-CN]
title = "调用栈"
question = "为什么定时器最后才被问候？"
explanation = "调用时入栈，返回时出栈。只有栈空了，事件循环才会开始新的工作，所以正在运行的代码不会被打断。"
try = "程序已经运行完毕。按 Ctrl+F7 回到开头，再反复按 F10，观察右侧的栈和队列。"
*/
