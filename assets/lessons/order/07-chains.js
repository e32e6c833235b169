const say = (text) => () => {
  console.log(text);
};

Promise.resolve()
  .then(() => Promise.resolve())
  .then(say("returned a promise"));

Promise.resolve()
  .then(() => ({ then: (go) => go() }))
  .then(say("returned a thenable"));

Promise.resolve()
  .then(say("tick 1"))
  .then(say("tick 2"))
  .then(say("tick 3"))
  .then(say("tick 4"));

/* lesson
predict = true

[words.en]
title = "Chains and thenables"
question = "How many ticks does returning a promise cost?"
explanation = "Chains take turns, a link at a time. A returned thenable costs one more microtask, which calls its then(). A returned promise costs two."
try = "Return a plain number from the first callback."

[words.zh-CN]
title = "链与 thenable"
question = "返回一个 Promise 要多花几个微任务？"
explanation = "各条链轮流前进，每次一环。返回 thenable 要多一个微任务来调用它的 then()，返回 Promise 则要多两个。"
try = "让第一个回调返回普通数字。"
*/
