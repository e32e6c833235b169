// Lays out random markup with random styles, and mutates it. SEED and ROUNDS are defined before this.
/* global SEED, ROUNDS */
let state = SEED;
const below = (count) => ((state = (Math.imul(state, 1664525) + 1013904223) >>> 0) >>> 8) % count;
const pick = (items) => (typeof items === "string" ? pick(items.split(/\s*\|\s*/)) : items[below(items.length)]);
const repeat = (count, create) => Array.from({ length: count }, create);

const CLASS_COUNT = 6;
const TAGS = `div|div|span|span|p|a|b|h1|ul|ol|li|pre|br|hr|table|tbody|tr|td|caption|col|colgroup|img|canvas|svg|video|iframe
  |embed|object|input|textarea|select|option|progress|meter|button|label|form|fieldset|legend|details|summary|dialog|style`;
const DISPLAYS = `block|inline|inline-block|flow-root|flex|inline-flex|grid|inline-grid|contents|contents|none|list-item|table
  |inline-table|table-row|table-row-group|table-header-group|table-cell|table-column|table-column-group|table-caption`;
const DECLARATIONS = `position:absolute|position:fixed|position:relative;z-index:1|position:absolute;z-index:-1|float:left
  |overflow:auto|opacity:.5|transform:scale(2)|visibility:hidden|white-space:pre|width:50%|height:20px|order:1|color:red
  |border:1px solid|border-collapse:collapse|list-style:inside|font-size:0|background:blue|transition:all 30ms|direction:rtl
  |width:2e7px|margin:-1e9px|animation:fade 40ms|animation:fade 400ms|display:flex;flex-direction:column`;
const ATTRIBUTES = {
  type: "text|checkbox|radio|range|number|submit|hidden|color|file",
  colspan: "0|2|1000|65535",
  rowspan: "0|2|65535",
  span: "0|3|65535",
  start: "0|-1|5",
  open: "",
  multiple: "",
  src: "data:image/gif;base64,R0lGODlhAQABAAAAACwAAAAAAQABAAACAkQBADs=",
};

const createStyle = () => repeat(below(3), () => (below(2) ? `display:${pick(DISPLAYS)}` : pick(DECLARATIONS))).join(";");
const createClassName = () => `c${below(CLASS_COUNT * 2)}`;
const createRule = () => `.c${below(CLASS_COUNT)}${pick("|::before|::after|:hover")} { content: ${pick('""|"b"|"b"|none')}; ${createStyle()} }`;
const createText = () => pick(["a", " ", "b c", "\n", "界"]);

function setAttribute(element) {
  const name = pick(Object.keys(ATTRIBUTES));
  if (name !== "src" || element.tagName === "IMG") element.setAttribute(name, pick(ATTRIBUTES[name]));
}

function createNode(depth) {
  if (below(4) === 0) return below(8) ? new Text(createText()) : new Comment();
  const element = document.createElement(pick(TAGS));
  element.className = createClassName();
  if (below(3) === 0) element.style = createStyle();
  if (below(3) === 0) setAttribute(element);
  if (depth > 0) element.append(...repeat(below(4), () => createNode(depth - 1)));
  return element;
}

const sheet = document.head.appendChild(document.createElement("style"));
const replaceSheet = () => (sheet.textContent = `@keyframes fade { to { opacity: 0; width: 0; font-size: 9px } } ${repeat(8, createRule).join("")}`);
const pickElement = () => pick([...document.body.querySelectorAll("*")]) ?? document.body.appendChild(document.createElement("p"));
const MUTATIONS = [
  (element) => element.append(createNode(1)),
  (element) => element.before(createNode(1)),
  (element, other) => other.contains(element) || element.before(other),
  (element, other) => other.contains(element) || element.append(other),
  (element) => element.remove(),
  (element) => (element.textContent = createText()),
  (element) => (element.className = createClassName()),
  (element) => (element.style = createStyle()),
  (element) => (element.style.display = pick(DISPLAYS)),
  (element) => (element.style.display = pick(DISPLAYS)),
  () => (pick([document.body, document.documentElement]).style = below(2) ? "" : createStyle()),
  (element) => element.animate({ opacity: [0, 1], transform: ["none", "scale(2)"] }, 40),
  (element) => element.getContext?.("2d").fillRect(0, 0, 9, 9),
  (element) => element.scrollIntoView(),
  (element) => element.focus(),
  (element) => [element.offsetTop, element.offsetParent, element.getClientRects(), element.scrollWidth, element.innerText],
  (element) => [getComputedStyle(element).width, document.elementFromPoint(below(200), below(200))],
  setAttribute,
  replaceSheet,
];

(function runRound(round) {
  if (round % 12 === 0) {
    replaceSheet();
    document.body.replaceChildren(...repeat(4, () => createNode(3)));
  }
  repeat(below(4), () => pick(MUTATIONS)(pickElement(), pickElement()));
  if (round < ROUNDS) requestAnimationFrame(() => runRound(round + 1));
  else console.log("done");
})(0);
