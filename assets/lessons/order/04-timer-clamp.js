let depth = 0;

function nest() {
  if (++depth < 10) return setTimeout(nest);

  // This deep, 0 means 4 ms, as 3 does.
  setTimeout(() => console.log("3 ms"), 3);
  setTimeout(() => console.log("0 ms"), 0);
}

nest();
console.log("nesting");

/* lesson
predict = true

[words.en]
title = "The 4 ms clamp"
question = "Can a 3 ms timer beat a 0 ms timer?"
explanation = "Yes, once timers are nested more than five deep. Every shorter delay then becomes 4 ms, so the two run in the order in which they were set."
try = "Find the 4 ms gaps in the timeline. Then change 10 to 3."

[words.zh-CN]
title = "4 毫秒下限"
question = "3 毫秒的定时器能快过 0 毫秒的吗？"
explanation = "嵌套超过五层时可以。更短的延迟都会变成 4 毫秒，两者便按设置的先后运行。"
try = "在时间线上找出 4 毫秒的间隔，再把 10 改成 3。"
*/
