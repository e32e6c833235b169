const fits = (key, length) => {
  try {
    sessionStorage.setItem(key, "x".repeat(length));
    return true;
  } catch (error) {
    return error.name;
  }
};
console.log(fits("a", 4e6), fits("b", 2e6), fits("a", 5e6));
sessionStorage.removeItem("a");
console.log(fits("b", 2e6), sessionStorage.length);
sessionStorage.clear();
console.log(fits("c", 5e6));
