const { pbkdf2 } = require("node:crypto");
const { readFile } = require("node:fs");

setTimeout(() => console.log("timeout"));
setImmediate(() => console.log("immediate"));
Promise.resolve().then(() => console.log("promise"));
process.nextTick(() => console.log("nextTick"));

// Four threads share five hashes, so the file waits its turn.
for (let n = 1; n <= 5; n++) {
  pbkdf2("word", "salt", 3e5, 32, "sha256", () => console.log("hash", n));
}
readFile(__filename, () => console.log("file"));
