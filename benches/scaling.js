// Times each feature at a usual size and at ten times that. A growth near 10 is linear, and near 100 quadratic.
const frame = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const add = (tag, parent = stage) => parent.appendChild(document.createElement(tag));
const filled = (count, html) => ((stage.innerHTML = html.repeat(count)), [...stage.children]);
const waitFor = (count, start) => Promise.all(times(count, (index) => new Promise((done) => start(done, index))));
const paragraphs = (count) => filled(count, "<p class=a>some <b>text</b></p>");
let stage;

const features = {
  append: (n) => times(n, () => add("div")),
  "append to a list": (n, list = add("ol")) => times(n, () => add("li", list)),
  prepend: (n) => times(n, () => stage.prepend(document.createElement("div"))),
  "remove first": (n) => paragraphs(n).forEach((p) => p.remove()),
  "remove last": (n) => paragraphs(n).reverse().forEach((p) => p.remove()),
  reverse: (n) => paragraphs(n).reverse().forEach((p) => stage.append(p)),
  innerHTML: (n) => (paragraphs(n), stage.innerHTML),
  insertAdjacentHTML: (n) => times(n, () => stage.insertAdjacentHTML("beforeend", "<i>x</i>")),
  cloneNode: (n) => (paragraphs(n), stage.cloneNode(true)),
  "children[i]": (n) => paragraphs(n).map((_, index) => stage.children[index]),
  "childNodes.length": (n) => times(n, () => (add("i"), stage.childNodes.length)),
  "children.length": (n) => times(n, () => (add("i"), stage.children.length)),
  "children[i], changed": (n) => paragraphs(n).map((_, index) => (stage.children[index].className = "b")),
  "rows[i]": (n) => filled(1, `<table>${"<tr><td>x".repeat(n)}</table>`).map((table) => times(n, (index) => table.rows[index])),
  "build a form": (n, form = add("form")) => times(n, (index) => (add("input", form).name = `n${index}`)),
  "live collection": (n, live = stage.getElementsByClassName("a")) => paragraphs(n).map((_, index) => live[index]),
  siblings: (n) => paragraphs(n).map((p) => p.nextElementSibling),
  getElementById: (n) => times(n, (index) => document.getElementById((add("p").id = `p${index}`))),
  querySelector: (n) => paragraphs(n).map((p) => p.querySelector("b").closest("p")),
  textContent: (n) => paragraphs(n).map((p) => (p.textContent = "new")),
  classList: (n) => paragraphs(n).map((p) => p.classList.toggle("b")),
  geometry: (n) => paragraphs(n).map((p) => p.getBoundingClientRect().top + p.offsetTop),
  getComputedStyle: (n) => paragraphs(n).map((p) => getComputedStyle(p).color),
  "table rows": (n, table = add("table")) => times(n, () => (table.insertRow().insertCell().textContent = "x")),
  options: (n, select = add("select")) => times(n, () => (add("option", select).textContent = "x")),
  checkboxes: (n) => filled(n, "<input type=checkbox>").map((box) => box.click()),
  listeners: (n) => paragraphs(n).map((p) => (p.addEventListener("click", () => {}), p.click())),
  "listeners on one": (n) => (times(n, () => stage.addEventListener("click", () => {})), stage.click()),
  MutationObserver: (n) => paragraphs(n).map((p) => (new MutationObserver(() => {}).observe(p, { attributes: true }), (p.id = "x"))),
  ResizeObserver: (n, observer = new ResizeObserver(() => {})) => paragraphs(n).map((p) => observer.observe(p)),
  IntersectionObserver: (n, observer = new IntersectionObserver(() => {})) => paragraphs(n).map((p) => observer.observe(p)),
  animate: (n) => paragraphs(n).map((p) => p.animate({ opacity: [0, 1] }, 1)),
  transitions: (n) => filled(n, "<p style='transition: opacity 1ms'>").map((p) => p.offsetTop + 1 && p).map((p) => (p.style.opacity = 0)),
  canvases: (n) => times(n / 10, () => add("canvas").getContext("2d").fillRect(0, 0, 9, 9)),
  "canvas path": (n, c = add("canvas").getContext("2d")) => (times(n, (index) => c.lineTo(index % 300, index % 7)), c.stroke(), c.getImageData(0, 0, 1, 1)),
  "canvas clips": (n, c = add("canvas").getContext("2d")) => (times(n / 100, () => (c.rect(0, 0, 99, 99), c.clip(), c.fill(), c.beginPath())), c.getImageData(0, 0, 1, 1)),
  timers: (n) => waitFor(n, (done, index) => setTimeout(done, index % 3)),
  "frame callbacks": (n) => waitFor(n, requestAnimationFrame),
  "idle callbacks": (n) => waitFor(n, (done) => requestIdleCallback(done)),
  postTask: (n, { signal } = new TaskController()) => waitFor(n, (done) => scheduler.postTask(done, { signal })),
  setPriority: (n) => waitFor(n, (done, _, it = new TaskController()) => (scheduler.postTask(done, it), it.setPriority("background"))),
  channels: (n) => waitFor(n, (done, _, { port1, port2 } = new MessageChannel()) => ((port1.onmessage = done), port2.postMessage(1))),
  structuredClone: (n) => structuredClone(times(n, (index) => ({ index, list: [index] }))),
  fetch: (n) => Promise.all(times(n / 10, () => fetch("data:,x").then((response) => response.text()))),
  measures: (n) => times(n, (index) => (performance.mark(`m${index}`), performance.measure("all", `m${index}`))),
  localStorage: (n) => times(n, (index) => localStorage.setItem(index, "x")).map((_, index) => localStorage.key(index)),
};

async function time(feature, size) {
  stage = add("div", document.body);
  await frame();
  const began = performance.now();
  await feature(size);
  stage.offsetHeight;
  const work = performance.now() - began;
  // The wait for the frame is left out, and its own work is not.
  const frameBegan = await new Promise((resolve) => requestAnimationFrame(() => resolve(performance.now())));
  await new Promise((resolve) => setTimeout(resolve));
  const took = work + performance.now() - frameBegan;
  stage.remove();
  return took;
}

(async () => {
  console.log("feature".padEnd(22), "2,000, ms".padStart(10), "20,000, ms".padStart(11), "growth".padStart(7));
  for (const [name, feature] of Object.entries(features)) {
    const [usual, large] = [await time(feature, 2000), await time(feature, 20_000)];
    console.log(name.padEnd(22), usual.toFixed(1).padStart(10), large.toFixed(1).padStart(11), (large / usual).toFixed(0).padStart(7));
  }
})();
