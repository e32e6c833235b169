document.body.innerHTML = "<div>".repeat(600) + "text";
const depthOf = (node) => (node === document.body ? 0 : 1 + depthOf(node.parentNode));
const depths = [...document.querySelectorAll("div")].map(depthOf);
console.log(depths.length, Math.max(...depths), document.body.textContent);

const template = document.createElement("template");
try {
  template.content.append(template);
} catch (error) {
  console.log(error.name);
}
