// Makes random calls into the DOM and the canvas. SEED and CALLS are defined before this. Any call may throw.
let state = SEED;
const below = (count) => ((state = (Math.imul(state, 1664525) + 1013904223) >>> 0) >>> 8) % count;
const pick = (items) => items[below(items.length)];

document.body.innerHTML = `<style>p { transition: all 1ms } i::before { content: "x" }</style><form><label>a<input></label>
  <input type=range><input type=radio name=r><select><option>b</select><textarea>界</textarea><button>c</button></form>
  <table><tr><td>d</table><details><summary>e</summary>f</details><p><a href=#>g</a><i>h</i><!--i--><img><iframe></iframe>
  <template><b></b></template><svg><rect width=5 height=5 /></svg><ol><li><progress></progress></ol><canvas></canvas>`;
const context = document.querySelector("canvas").getContext("2d");
const targets = [...document.querySelectorAll("*"), document, document.createDocumentFragment(), new Path2D()];
const numbers = [0, 1, 2, 3, 10, 100, -1, -100, 0.5, 1e-9, 1e9, -1e9, 1e38, 1e308, 2 ** 32, NaN, Infinity];
const strings = `;div;table;tr;td;select;option;input;template;canvas;style;svg;img;2d;red;#0008;click;id;class;type;width;range
  ;checkbox;*;p>a;beforeend;afterend;<td>a<p>b</td>;<b><i></b>;界😀\u0301\ud800;\0;10px;50%;-1em;1e6px;9px serif;flex;grid;contents
  ;none;table-cell;inline;absolute;fixed;left;scale(0);rotate(1turn);display;display:grid;repeat;evenodd;M0 0A1 1 0 0 0 9 9;copy`
  .split(";").map((text) => text.trim());
const others = [null, undefined, true, () => {}, {}, [], [1, 2], { opacity: [0, 1] }, { childList: true, subtree: true }];
const argument = (kind = below(4)) => pick([numbers, strings, targets, others][kind]);
// The language's own objects are not under test, and a window could set work going that never ends.
const ownKinds = [Function, Promise, Array, Uint8ClampedArray, Iterator];
const isTarget = (value) => value instanceof Object && value.window !== value && !ownKinds.some((kind) => value instanceof kind);

const members = new Map();
function membersOf(prototype) {
  if (!prototype || prototype === Object.prototype) return [];
  const all = () => [...Object.getOwnPropertyNames(prototype), ...membersOf(Object.getPrototypeOf(prototype))];
  return members.get(prototype) ?? members.set(prototype, all().filter((name) => name !== "constructor")).get(prototype);
}

let succeeded = 0;
function call() {
  const target = below(4) ? pick(targets) : context;
  const name = pick(membersOf(Object.getPrototypeOf(target)));
  const value = target[name];
  // Arguments that are all of one kind get past more checks.
  const kind = below(2) ? below(3) : undefined;
  const made = value instanceof Function ? target[name](...Array.from({ length: value.length + below(2) }, () => argument(kind))) : value;
  if (made instanceof Promise) made.catch(() => {});
  if (isTarget(made)) targets[targets.length < 200 ? targets.length : below(200)] = made;
  // The size of a canvas has a limit, which would end the run.
  const isSize = target instanceof HTMLCanvasElement && (name === "width" || name === "height");
  if (!(value instanceof Function) && below(2)) target[name] = isSize ? below(500) : argument();
  if (target.style && below(4) === 0) target.style[pick(["display", "position", "float", "width", "transform", "overflow", "font"])] = pick(strings);
  if (target instanceof Node && !target.isConnected && below(8) === 0) document.body?.append(target);
  succeeded++;
}

onerror = () => true;
onunhandledrejection = (event) => event.preventDefault();
(function round(left) {
  for (let count = 0; count < 100; count++) {
    try {
      call();
    } catch {}
  }
  context.getImageData(0, 0, 1, 1);
  // So many more nodes have the dropped ones freed, and their ids given out again.
  if (below(10) === 0) document.createElement("div").innerHTML = "<b>x</b>".repeat(5000);
  if (left > 0) requestAnimationFrame(() => round(left - 100));
  else console.log(succeeded > CALLS / 2 ? "done" : "most calls threw");
})(CALLS);
