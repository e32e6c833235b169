// Easing functions, and interpolation between transform lists that do not match.
const box = document.body.appendChild(document.createElement("div"));
box.style = "width: 200px; height: 100px";
const roundNumbers = (text) => text.replace(/-?[\d.]+(e-?\d+)?(?=[,)]|$)/g, (number) => Math.round(number * 100) / 100 + 0);

function sampleAnimation(property, keyframes, easing = "linear") {
  const animation = box.animate(keyframes, { duration: 1000, easing });
  animation.pause();
  const samples = [130, 410, 830].map((time) => {
    animation.currentTime = time;
    return roundNumbers(getComputedStyle(box)[property]);
  });
  animation.cancel();
  return samples.join(" | ");
}

for (const easing of [
  "linear(0, 0.8, 1)",
  "linear(0, 0.25 75%, 1)",
  "linear(0.2, 0.6 25% 75%, 0)",
  "EASE-IN",
  "steps(3, jump-both)",
  "linear(1)",
  "cubic-bezier(2, 0, 0, 1)",
]) {
  try {
    console.log(easing, sampleAnimation("opacity", { opacity: [0, 1] }, easing));
    console.log(easing, sampleAnimation("opacity", [{ opacity: 0, easing }, { opacity: 1 }]));
  } catch (error) {
    console.log(easing, error.name);
  }
}

const transformPairs = [
  ["rotate(90deg)", "translateX(100px)"],
  ["rotate(170deg)", "translate(50%, 2em)"],
  ["translateX(10px)", "translateY(50%)"],
  ["scale(2) rotate(0.25turn)", "scaleX(3) skewX(20deg)"],
  ["rotate(0deg)", "rotate(1turn) scale(2)"],
  ["matrix(0, 1, -1, 0, 0, 0)", "none"],
  ["scale(0)", "rotate(45deg)"],
  ["scaleX(-1)", "translateX(10px)"],
];
const sheet = document.head.appendChild(document.createElement("style"));
for (const [index, [from, to]] of transformPairs.entries()) {
  console.log(from, "to", to, sampleAnimation("transform", { transform: [from, to] }));
  sheet.textContent = `@keyframes move${index} { from { transform: ${from} } to { transform: ${to} } }`;
  box.style.animation = `move${index} 1000s -410s linear(0, 0.8, 1)`;
  console.log("in CSS", roundNumbers(getComputedStyle(box).transform));
  box.style.animation = "";
}
