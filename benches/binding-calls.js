// Nanoseconds for one call into the host, less the cost of the loop around it. Use `loopscope run`.
const context = document.createElement("canvas").getContext("2d");
const box = document.body.appendChild(document.createElement("div"));
box.id = "box";
const colours = ["#e4572e", "#17bebb"];
const offsets = ["1px", "2px"];
const calls = {
  nothing: () => {},
  fillRect: (i) => context.fillRect(i & 63, 4, 3, 3),
  "beginPath+lineTo": (i) => (context.beginPath(), context.lineTo(i, 4)),
  "beginPath+arc+fill": (i) => (context.beginPath(), context.arc(i & 63, 9, 3, 0, 7), context.fill()),
  fillStyle: (i) => (context.fillStyle = colours[i & 1]),
  parentNode: () => box.parentNode,
  getAttribute: () => box.getAttribute("id"),
  getElementById: () => document.getElementById("box"),
  "style.left": (i) => (box.style.left = offsets[i & 1]),
  className: (i) => (box.className = offsets[i & 1]),
};
const COUNT = 200_000;
let empty;
for (const [name, call] of Object.entries(calls)) {
  const start = performance.now();
  for (let i = 0; i < COUNT; i++) call(i);
  const each = ((performance.now() - start) * 1e6) / COUNT;
  empty ??= each;
  console.log(name.padEnd(20), Math.round(each - empty), "ns");
}
