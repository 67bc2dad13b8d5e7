// All five species at once, as the README has them for a long attack, and without their markers.
// The mogwais are left out: one would stop the horde after ten errors, and one cancels every dialog.
async (seed, startUrl) => {
  const quiet = { log() {}, info() {}, warn() {}, error() {} };
  // They rest while a page loads. Or they would call for the next one before any had arrived.
  let restUntil = 0;
  addEventListener("beforeunload", () => (restUntil = performance.now() + 2000));
  const patient = (species) => (horde) => {
    const act = species(horde);
    return () => performance.now() > restUntil && act();
  };
  const settings = {
    species: Object.values(gremlins.species).map((kind) => patient(kind({ showAction() {} }))),
    strategies: [gremlins.strategies.allTogether({ nb: 10000 })],
    randomizer: new gremlins.Chance(seed),
    mogwais: [],
    logger: quiet,
  };
  // Gremlins cannot go back, so a page with no way on would hold them for the rest of the trial.
  const isDeadEnd = () =>
    !document.querySelector("a[href], button, input, select, textarea, canvas, svg, iframe, [onclick]");
  setTimeout(() => isDeadEnd() && location.assign(startUrl), 1000);
  for (;;) {
    // A gremlin may throw, as when it finds no element. That is no fault of the app.
    await gremlins.createHorde(settings).unleash().catch(() => {});
    await new Promise((resolve) => setTimeout(resolve, 10));
  }
}
