const crypto = require("node:crypto");
const job = ["word", "salt", 2e5, 8, "sha512"];

setTimeout(() => {
  console.log("timer, after the sync hash");
  let left = 5;
  for (let n = 0; n < 5; n++) {
    crypto.pbkdf2(...job, () => {
      if (--left === 0) console.log("five done");
    });
  }
  setImmediate(() => console.log("loop is free"));
});

crypto.pbkdf2Sync(...job);
console.log("sync hash done");

/* lesson
profile = "node"
predict = true

[words.en]
title = "Synchronous work and the pool"
question = "Is Node single-threaded?"
explanation = "Your code is. Files, lookups and hashes go to a pool of four threads, so a fifth must wait. The Sync forms, such as readFileSync, skip the pool and block the loop."
try = "Find the fifth hash in the timeline’s pool rows."

[words.zh-CN]
title = "同步工作与线程池"
question = "Node 是单线程的吗？"
explanation = "你的代码是。文件、域名查询和哈希交给四个线程的线程池，第五个只能等待。readFileSync 等同步形式不经线程池，会阻塞循环。"
try = "在时间线的线程池各行里找到第五个哈希。"
*/
