const box = document.body.appendChild(document.createElement("div"));
function widths(options) {
  const animation = box.animate({ width: ["0px", "120px"] }, { duration: 100, fill: "both", ...options });
  animation.pause();
  const seen = [0, 10, 50, 90, 100, 150].map((time) => ((animation.currentTime = time), box.offsetWidth));
  animation.cancel();
  return seen.join();
}
const all = ["jump-both", "jump-none", "jump-start", "end"].map((position) => ({ easing: `steps(3, ${position})` }));
all.push({ iterationStart: 0.25 }, { iterationStart: 1.5, iterations: 1.5, direction: "alternate" }, { direction: "alternate-reverse", iterations: 2 });
all.push({ direction: "sideways" }, { fill: "all" }, { easing: "steps(1, jump-none)" }, { iterationStart: -1 });
for (const options of all) {
  try {
    console.log(JSON.stringify(options), widths(options));
  } catch (error) {
    console.log(JSON.stringify(options), error.name);
  }
}
