// 500 rounds of all five species of gremlins, on one page.
async (seed) => {
  navigation.addEventListener("navigate", (event) => event.destination.sameDocument || event.preventDefault());
  const quiet = { log() {}, info() {}, warn() {}, error() {} };
  const tolerant = (species) => (horde) => {
    const act = species(horde);
    return () => {
      try {
        act();
      } catch {
        // A gremlin throws if it finds no element.
      }
    };
  };
  await gremlins.createHorde({
    species: Object.values(gremlins.species).map((kind) => tolerant(kind({ showAction() {} }))),
    strategies: [gremlins.strategies.allTogether({ nb: 500 })],
    randomizer: new gremlins.Chance(seed),
    mogwais: [],
    logger: quiet,
  }).unleash();
  throw new Error("finished"); // inject.py prints only what is thrown.
}
