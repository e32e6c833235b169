(async () => {
  for (let i = 0; i < 500_000; i++) await i;
})();
