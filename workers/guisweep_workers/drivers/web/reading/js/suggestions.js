// Finds what a field suggests for the text in it. Exported tests embed this file.

const SUGGESTION_REACH = 400; // px from the field
const SUGGESTION_PARTS = "[role], li, a, button, div, span, td, p, abbr";
let shownBeforeTyping = new WeakMap();

function candidatesFor(field) {
  const roots = new Set([field.getRootNode(), field.ownerDocument]);
  return [...roots].flatMap((root) => [...root.querySelectorAll(SUGGESTION_PARTS)].filter(isShown));
}

function beforeSuggestions(field) {
  shownBeforeTyping = new WeakMap(candidatesFor(field).map((element) => [element, textOf(element)]));
}

function looksLikeChoice(element) {
  if (element.closest("[aria-disabled=true], [role=alert], [class*=error], [class*=invalid], [class*=no-result], [class*=disabled]")) return false;
  return element.closest("[role=option], li, a, button, [class*=suggest], [class*=autocomplete], [class*=option], [id*=suggest]") !== null ||
    element.ownerDocument.defaultView.getComputedStyle(element).cursor === "pointer" || isKnownToHearClicks(element);
}

/** The first suggestion for `text`: an element to click, the value of a `datalist`, or null. */
function suggestionFor(field, text) {
  const fits = (words) => words.toLowerCase().includes(text.toLowerCase()) && !/^(no|nothing|type|loading|searching|please)\b/i.test(words);
  const listed = [...(field.list?.options ?? [])].find(({ value }) => fits(value));
  if (listed) return listed.value;
  const box = field.getBoundingClientRect();
  const isNear = ({ top, bottom, left, right }) =>
    bottom > top && right > left && top < box.bottom + SUGGESTION_REACH && bottom > box.top - SUGGESTION_REACH && left < box.right + SUGGESTION_REACH && right > box.left - SUGGESTION_REACH;
  const isOption = (element) => element.role === "option" && canBePicked(element);
  const fresh = candidatesFor(field).filter((element) => {
    const words = squeeze(element.textContent);
    const isNew = shownBeforeTyping.get(element) !== textOf(element) && !element.contains(field);
    return (isNew || isOption(element)) && fits(words) && isNear(element.getBoundingClientRect()) && (text || isOption(element)) && looksLikeChoice(element) && !isExcluded(element) && !logsOut(element);
  });
  return fresh.find(isOption) ?? fresh.find((element) => !fresh.some((inner) => inner !== element && element.contains(inner))) ?? null;
}
