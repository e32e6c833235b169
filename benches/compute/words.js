function commonest(text) {
  const counts = new Map();
  for (const word of text.split(" ")) {
    counts.set(word, (counts.get(word) ?? 0) + 1);
  }
  return [...counts].sort((a, b) => b[1] - a[1]).slice(0, 10);
}
const words = [];
for (let index = 0; index < 400_000; index++) {
  words.push(((index * index) % 50_021).toString(36));
}
commonest(words.join(" "));
