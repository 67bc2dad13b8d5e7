// Reads style sheets for menus that open while the pointer is over something else.

const revealsBySheet = new WeakMap();

function revealsIn(rules, found = []) {
  for (const rule of rules) {
    if (rule.styleSheet) found.push(...revealsOfSheet(rule.styleSheet));
    if (rule.cssRules?.length) revealsIn(rule.cssRules, found);
    if (!rule.selectorText?.includes(":hover")) continue;
    const { display, visibility, opacity } = rule.style;
    if (!((display && display !== "none") || visibility === "visible" || Number(opacity) > 0)) continue;
    for (const selector of rule.selectorText.split(/,(?![^(]*\))/)) {
      const [, trigger, rest] = /^([^]+?):hover([^\s>+~]*[\s>+~][^]+)$/.exec(selector.trim()) ?? [];
      if (trigger && !rest.includes("::")) found.push({ trigger, revealed: trigger + rest.replaceAll(":hover", "") });
    }
  }
  return found;
}

function revealsOfSheet(sheet) {
  try {
    const { cssRules } = sheet;
    if (revealsBySheet.get(sheet)?.rules !== cssRules.length) {
      revealsBySheet.set(sheet, { rules: cssRules.length, reveals: revealsIn(cssRules) });
    }
    return revealsBySheet.get(sheet).reveals;
  } catch {
    return []; // a sheet from another origin
  }
}

/** Maps each element that reveals another on hover to whether that one is hidden now. */
function hoverTriggers(root) {
  const triggers = new Map();
  for (const sheet of [...root.styleSheets, ...root.adoptedStyleSheets]) {
    for (const { trigger, revealed } of revealsOfSheet(sheet)) {
      try {
        for (const element of root.querySelectorAll(revealed)) {
          const sibling = element.previousElementSibling;
          const owner = sibling?.matches(trigger) && /[+~]/.test(revealed) ? sibling : element.parentElement?.closest(trigger);
          if (owner) triggers.set(owner, triggers.get(owner) || !isShown(element));
        }
      } catch {
        // Cutting a selector at :hover may leave half of an :is(...).
      }
    }
  }
  return triggers;
}
