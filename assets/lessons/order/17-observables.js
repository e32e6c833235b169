const numbers = {
  subscribe(next) {
    console.log("observable starts");
    next(1);
    next(2);
  },
};

const promise = new Promise((resolve) => {
  console.log("promise starts");
  resolve(1);
  resolve(2);
});

promise.then((n) => console.log("then", n));
numbers.subscribe((n) => {
  console.log("next", n);
});
console.log("script ends");

/* lesson
predict = true

[words.en]
title = "Observables against promises"
question = "Is an observable asynchronous?"
explanation = "Not by itself. It starts when you subscribe, and may deliver many values at once. A promise starts when it is made, and delivers one value, always in a microtask."
try = "Subscribe twice, and call then() twice."

[words.zh-CN]
title = "Observable 与 Promise"
question = "Observable 是异步的吗？"
explanation = "本身不是。它在订阅时才开始，可以同步送出多个值。Promise 在创建时就开始，只送出一个值，而且总在微任务中。"
try = "订阅两次，再调用两次 then()。"
*/
