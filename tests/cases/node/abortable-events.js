const { EventEmitter, on, once } = require("events");
const { inspect } = require("util");
const target = new EventTarget();
target.addEventListener("click", (event) => console.log(event.type));
target.dispatchEvent(new Event("click"));

const text = Buffer.from("one twö one");
console.log(text.indexOf("one", 1), text.indexOf("ö"), text.lastIndexOf("one"), text.indexOf(32), text.includes("x"), text.indexOf("6f", -4, "hex"));
console.log(Buffer.alloc(5).fill("ab", 1, 4).join(), Buffer.alloc(3, "ff00", "hex").join(), Buffer.alloc(2, 7).join());
console.log(inspect({ a: { b: 1 } }, { depth: 0 }), inspect([[[[1]]]], { depth: null }).replace(/\s/g, ""));

(async () => {
  const [emitter, controller] = [new EventEmitter(), new AbortController()];
  setImmediate(() => controller.abort());
  await once(emitter, "never", { signal: controller.signal }).catch((error) => console.log(error.code, emitter.eventNames().length));
  setImmediate(() => (emitter.emit("a", 1), emitter.emit("a", 2), emitter.emit("error", new Error("broken"))));
  try {
    for await (const [value] of on(emitter, "a")) console.log(value);
  } catch (error) {
    console.log(error.message, emitter.eventNames().length);
  }
  const stream = require("fs").createReadStream(__filename, { encoding: "utf8", start: 6, end: 13 });
  console.log(await once(stream, "data"));
})();
