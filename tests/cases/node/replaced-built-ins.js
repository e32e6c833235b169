// Node's own modules use the built-ins, whatever the program has put in the globals.
for (const name of ["Map", "Promise", "Set", "Uint8Array"]) {
  globalThis[name] = function () {
    console.log("called the program's", name);
  };
}
const EventEmitter = require("node:events");
new EventEmitter().on("event", (value) => console.log(value)).emit("event", Buffer.from("a").toString("hex"));
require("node:timers/promises").setTimeout(1, "resolved").then(console.log);
