const context = document.createElement("canvas").getContext("2d");
context.scale(2, 2);
context.lineWidth = 4;
context.rect(10, 10, 20, 20);
console.log([15, 17, 23, 25, 40].map((x) => context.isPointInStroke(x, 40)).join());
