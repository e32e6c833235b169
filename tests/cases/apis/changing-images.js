// An image shows its latest source, a known one at once, and nothing once that fails or is taken away.
const urlOf = (width) => Object.assign(document.createElement("canvas"), { width, height: 1 }).toDataURL();
const image = document.body.appendChild(new Image());
const settled = () => new Promise((resolve) => (image.onload = image.onerror = ({ type }) => resolve(type)));
const state = () => `${image.complete} ${image.naturalWidth}`;
(async () => {
  image.src = urlOf(30);
  image.src = urlOf(20);
  console.log(await settled(), state(), image.offsetWidth);
  const twin = Object.assign(new Image(), { src: image.src });
  console.log("known", twin.complete, twin.naturalWidth);
  document.body.prepend(image);
  console.log("moved", state());
  for (const src of ["data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg' width='7' height='5'/>", "data:,junk", urlOf(9), ""]) {
    image.src = src;
    console.log(await settled(), state());
  }
  console.log(["TEXT", "Radio", "bogus", ""].map((type) => Object.assign(document.createElement("input"), { type }).type).join());
})();
