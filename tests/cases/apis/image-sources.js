// Each setting of `src` brings a load, and a canvas draws the picture that has arrived.
const context = () => Object.assign(document.createElement("canvas"), { width: 2, height: 2 }).getContext("2d");
const urlOf = (color, pen = context()) => ((pen.fillStyle = color), pen.fillRect(0, 0, 2, 2), pen.canvas.toDataURL());
const [image, pen] = [new Image(), context()];
(async () => {
  for (const color of ["red", "red", "blue"]) {
    image.src = urlOf(color);
    pen.drawImage(image, 0, 0);
    await new Promise((resolve) => (image.onload = resolve));
    pen.drawImage(image, 0, 0);
    console.log(pen.getImageData(0, 0, 1, 1).data.join());
  }
  const [path, square] = [new Path2D(), new Path2D("M0 0h1v1h-1z")];
  path.addPath(square, { e: 10, a: 5 });
  console.log(pen.isPointInPath(path, 14, 0.5), pen.isPointInPath(path, 0.5, 0.5));
})();
