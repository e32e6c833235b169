// Nodes that are made after others have been dropped take nothing over from them.
const add = (tag) => document.body.appendChild(document.createElement(tag));
const frame = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
const many = (make) => Array.from({ length: 3000 }, make);
add("style").textContent = "p { animation: fade 100s } p::before { content: 'x' } @keyframes fade { to { color: red } }";
let records = 0;
let starts = 0;
const observer = new MutationObserver((list) => (records += list.length));
document.body.addEventListener("animationstart", () => starts++);

async function round(isFirst) {
  const stage = add("div");
  stage.innerHTML = "<p>a<i>b</i></p>".repeat(20) + "<canvas width=7></canvas><input value=old><template><b></b></template>";
  many(() => stage.append("t", document.createComment("c"), document.createElement("span")));
  const [canvas, input] = stage.querySelectorAll("canvas, input");
  const context = canvas.getContext("2d");
  console.log(document.activeElement.tagName, input.value, context.getImageData(0, 0, 1, 1).data.join(), canvas.toDataURL() !== "data:,");
  for (const element of stage.children) element.title = "set";
  context.fillRect(0, 0, 5, 5);
  input.value = "new";
  input.focus();
  if (isFirst) for (const node of stage.childNodes) observer.observe(node, { attributes: true });
  for (let count = 0; count < 5; count++) await frame();
  console.log(records, starts, stage.childNodes.length, stage.querySelector("template").innerHTML);
  stage.remove();
}

(async () => {
  for (let count = 0; count < 5; count++) {
    await round(count === 0);
    many(() => new Text().cloneNode().cloneNode());
    await frame();
  }
})();
