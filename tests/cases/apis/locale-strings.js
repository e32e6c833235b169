for (const n of [0, -0, 7, 999.9996, 1234567.891, -1234.5, 0.0004, 0.0005, 1e21, NaN, -Infinity]) console.log(n.toLocaleString());
console.log((1.005).toLocaleString("en-US", { maximumFractionDigits: 2 }));
console.log((1200).toLocaleString(undefined, { minimumFractionDigits: 2 }));
console.log((99.5).toLocaleString([], { maximumFractionDigits: 0 }));
try {
  (1).toLocaleString("en", { minimumFractionDigits: 3, maximumFractionDigits: 1 });
} catch (error) {
  console.log(error.name);
}
for (const date of [new Date(2025, 0, 2, 15, 4, 5), new Date(1999, 11, 31), new Date(2030, 5, 9, 12, 30), new Date(NaN)]) {
  console.log([date.toLocaleString(), date.toLocaleDateString(), date.toLocaleTimeString()].join(" | "));
}
