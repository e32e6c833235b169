const box = document.body.appendChild(document.createElement("div"));
const animation = box.animate({ opacity: [0, 0.5] }, { duration: 20, fill: "forwards" });
animation.finished.then(() => {
  animation.commitStyles();
  animation.cancel();
  console.log(box.style.opacity, getComputedStyle(box).opacity);
});
