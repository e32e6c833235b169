// A program sees only its own text, names and positions, whatever is done to make it steppable.
function shapes(list) {
  "use strict"
  outer: for (const item of list) {
    if (item)
      if (item > 1)
        continue outer
      else
        list.last = item
    else
      break
  }
  for (;;) break
  do
    list.pop()
  while (list.length)
  return this
}
const curried = (a) => (b) =>
  ({ sum: a + b });
class Box {
  static made = () => new Box();
  static { Box.ready = true; }
  get size() { return 1; }
}
console.log(String(shapes));
console.log(String(curried), String(curried(1)));
console.log(String(Box));
const list = [1, 2, 0];
console.log(String(shapes(list)), list.last, curried(1)(2).sum, curried.name, curried(1).name === "", Box.made.name);

const place = (error) => error.stack.split("\n")[1].match(/:(\d+:\d+)\)?$/)[1];
const fails = () => missing;
try { fails(); } catch (error) { console.log(place(error)); }
try { for (const x of [1]) { while (x) alsoMissing; } } catch (error) { console.log(place(error)); }

const asked = [];
with (new Proxy({}, { has: (_, name) => !asked.push(name) })) {
  for (const name of ["a"]) asked;
}
console.log(asked.join(), Object.getOwnPropertyNames(globalThis).filter((name) => name.includes("$")).length);
