function sum(limit) {
  let total = 0;
  for (let index = 0; index < limit; index++) {
    total = (total + index) | 0;
  }
  return total;
}
sum(30_000_000);
