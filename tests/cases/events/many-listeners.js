// Listeners keep their order through removals, and one that was aborted can be added again.
const target = new EventTarget();
const heard = [];
const listeners = Array.from({ length: 60 }, (_, index) => () => heard.push(index));
const controller = new AbortController();
listeners.forEach((listener, index) => target.addEventListener("a", listener, { once: index % 4 === 0, signal: index % 3 ? undefined : controller.signal }));
listeners.forEach((listener, index) => index % 5 || target.removeEventListener("a", listener));
const fire = () => (target.dispatchEvent(new Event("a")), console.log(heard.splice(0).join()));
fire();
controller.abort();
listeners.slice(0, 12).forEach((listener) => target.addEventListener("a", listener));
fire();

// A signal that depends on another is heard, though nothing else holds it.
const source = new AbortController();
const held = [];
for (let index = 0; index < 40; index++) {
  const signal = AbortSignal.any([source.signal]);
  if (index % 10 === 0) signal.onabort = () => heard.push(index);
  if (index % 10 === 1) held.push(signal);
}
source.abort();
console.log(heard.join(), held.map((signal) => signal.aborted).join());
