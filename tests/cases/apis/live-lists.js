// Lists of children keep up with every kind of change.
let state = 7;
const below = (count) => ((state = (Math.imul(state, 1664525) + 1013904223) >>> 0) >>> 8) % count;
const parent = document.body.appendChild(document.createElement("div"));
const { children, childNodes } = parent;
let made = 0;
const node = () => Object.assign(below(3) ? document.createElement("p") : new Text(), { textContent: made++ });
const any = () => (below(2) ? [parent.firstChild, parent.lastChild][below(2)] : childNodes[below(childNodes.length + 1)]);
const changes = [
  () => parent.append(node()),
  () => parent.append(node(), node(), node()),
  () => parent.prepend(node(), node()),
  () => any()?.remove(),
  () => any()?.after(node()),
  () => any()?.replaceWith(node(), node()),
  () => parent.append(any() ?? node()),
  () => parent.prepend(any() ?? node()),
  () => below(4) || parent.replaceChildren(node(), node()),
];
const texts = (list) => Array.from(list, (item) => item.textContent).join();
for (let count = 1; count <= 300; count++) {
  changes[below(changes.length)]();
  if (count % 20 === 0 || children.length !== parent.childElementCount) console.log(texts(children), "|", texts(childNodes));
}

document.body.innerHTML = "<form><select><option></select><input name=after></form><table><tr><td></table>";
const [form, table] = document.body.children;
console.log(form.elements === form.elements, table.rows === table.rows, form.after.tagName, typeof form.before);
form.after.name = "before";
console.log(form.before.tagName, form.elements.length, table.rows[0].cells.length);
