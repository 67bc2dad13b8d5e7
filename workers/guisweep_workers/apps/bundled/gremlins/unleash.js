// All five species at once, as the README has them for a long attack, and without their markers.
// The mogwais are left out: one would stop the horde after ten errors, and one cancels every dialog.
async (seed, startUrl) => {
  const quiet = { log() {}, info() {}, warn() {}, error() {} };
  const settings = {
    species: Object.values(gremlins.species).map((kind) => kind({ showAction() {} })),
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
