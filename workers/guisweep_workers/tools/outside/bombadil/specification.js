// Bombadil's default actions and properties, with three changes that keep it working on any app.
import { actions, extract, weighted } from "@antithesishq/bombadil/browser";

export * from "@antithesishq/bombadil/browser/defaults/properties";

// 1. The default extractors call `new URL` in the page, and Bombadil exits if the app has its own
// global of that name. Extractors run in the order of their creation and in one task, so these two
// lend them the built-in class, and the app never sees it. An `import` would be hoisted above both.
let pageUrlGlobal;
extract(({ window }) => {
  pageUrlGlobal = window.URL;
  window.URL = window.webkitURL;
  return null;
});
const { defaultActions } = require("@antithesishq/bombadil/browser/defaults");
const { clicks } = require("@antithesishq/bombadil/browser/defaults/actions");
extract(({ window }) => {
  window.URL = pageUrlGlobal;
  return null;
});

// 2. By default it pauses for up to 100 ms after each of up to 100 characters.
function withoutTypingPauses(tree) {
  if (tree.branches) {
    return { branches: tree.branches.map(([weight, child]) => [weight, withoutTypingPauses(child)]) };
  }
  const typing = tree.value.TypeText;
  return typing ? { value: { TypeText: { ...typing, delayMillis: 0 } } } : tree;
}

// 3. On a page that has not drawn its controls yet, it reloads or goes back, and it exits if it can
// do neither. So it may always wait, and mostly does if a page has scripts but nothing to click.
const hasScripts = extract(({ document }) => document.scripts.length > 0);

export const patientActions = actions(() => {
  const mayBeLoading = hasScripts.current && clicks.generate().branches.length === 0;
  return weighted([
    [mayBeLoading ? 1 : 20_000, actions(() => withoutTypingPauses(defaultActions.generate()))],
    [20, "Wait"],
  ]).generate();
});
