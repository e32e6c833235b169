// Shadows and whole-canvas blends keep to the clip, and a shadow has the shape's alpha but not its colour.
function show(name, draw, ...points) {
  const pen = Object.assign(document.createElement("canvas"), { width: 100, height: 100 }).getContext("2d");
  const wedge = (x, y) => pen.fill(new Path2D(`M${x} ${y}h40v40h-39z`));
  const clip = (...rect) => (pen.beginPath(), pen.rect(...rect), pen.clip());
  const shadow = (x, y, blur) => Object.assign(pen, { shadowColor: "red", shadowOffsetX: x, shadowOffsetY: y, shadowBlur: blur });
  draw({ pen, wedge, clip, shadow });
  const colour = ([x, y]) => pen.getImageData(x, y, 1, 1).data.map((channel) => Math.round(channel / 64)).join("");
  console.log(name, points.map(colour).join(" "));
}
show("cast into a clip", ({ wedge, clip, shadow }) => (clip(50, 0, 50, 100), shadow(50, 0, 4), wedge(0, 0)), [70, 20], [20, 20]);
show("cast out of a clip", ({ wedge, clip, shadow }) => (clip(0, 0, 50, 100), shadow(50, 0, 4), wedge(0, 0)), [70, 20], [20, 20]);
show("off the left", ({ wedge, shadow }) => (shadow(-200, 0, 12), wedge(30, 30)), [72, 50], [50, 50]);
show("from afar", ({ wedge, shadow }) => (shadow(9000, 0, 0), wedge(-9000, 0)), [20, 20]);
show("of a gradient", ({ pen, wedge, shadow }) => {
  const fade = (pen.fillStyle = pen.createLinearGradient(0, 0, 40, 0));
  [[0, "blue"], [0.4, "blue"], [0.6, "#00f0"]].forEach((stop) => fade.addColorStop(...stop));
  shadow(50, 0, 0), wedge(0, 0);
}, [58, 20], [85, 20]);
show("of an image", ({ pen, wedge, shadow }) => {
  wedge(0, 0), shadow(0, 50, 2), (pen.globalAlpha = 0.5), pen.drawImage(pen.canvas, 50, 0);
}, [70, 20], [70, 70], [96, 70]);
for (const blend of ["copy", "source-in", "source-out", "destination-in", "destination-atop"]) {
  show(blend, ({ pen, wedge, clip }) => {
    (pen.fillStyle = "lime"), pen.fillRect(0, 0, 100, 50), clip(0, 0, 70, 100), clip(10, 0, 90, 100);
    Object.assign(pen, { globalCompositeOperation: blend, fillStyle: "blue" }), wedge(40, 30);
  }, [5, 40], [20, 40], [50, 40], [50, 60], [75, 40], [75, 60]);
}
