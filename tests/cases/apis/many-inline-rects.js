// Measures every one of many inline elements.
document.body.innerHTML = "<span>word </span>".repeat(6000);
const spans = [...document.querySelectorAll("span")];
const tops = spans.map((span) => span.getBoundingClientRect().top);
console.log(tops.every((top, index) => index === 0 || top >= tops[index - 1]), tops.at(-1) > 1000);
console.log(spans.every((span, index) => Math.abs(span.offsetTop - tops[index]) <= 1 && span.getClientRects()[0].top === tops[index]));
