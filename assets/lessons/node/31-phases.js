const fs = require("node:fs");

fs.stat(".", () => {
  console.log("poll: the answer is here");
  setTimeout(() => console.log("timers"));
  setImmediate(() => console.log("check"));
});

console.log("script: asked, and goes on");

/* lesson
profile = "node"
predict = true

[words.en]
title = "Node's phases"
question = "After I/O, which is first: a timeout or an immediate?"
explanation = "Node is a reactor: it asks the system for work, and runs a callback when that is done. It visits its phases in order, and check comes straight after poll."
try = "Move both lines out of the callback. The step is then marked as a race."

[words.zh-CN]
title = "Node 的阶段"
question = "I/O 之后，定时器和 immediate 谁先？"
explanation = "Node 采用反应器模式：把工作交给系统，完成后运行回调。它按顺序经过各个阶段，check 紧跟在 poll 之后。"
try = "把这两行移到回调外面，这一步会被标为竞态。"
*/
