// An element that is hidden within a line keeps nothing of its own lines.
const make = (tag) => document.createElement(tag);
const box = document.body.appendChild(make("div"));
box.append("a", make("canvas"));
console.log(box.offsetHeight >= 150);
box.hidden = true;
document.body.prepend("text");
console.log(box.offsetHeight);
document.body.append(make("div"));
console.log(box.offsetHeight);
box.hidden = false;
console.log(box.offsetHeight >= 150);
