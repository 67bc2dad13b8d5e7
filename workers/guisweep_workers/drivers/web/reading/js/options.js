// Opens a field's list or calendar, and picks from it. Exported tests embed this file.

const MAX_LEVELS = 3; // of a list whose options open further lists
const OPTION_MARKER = new RegExp(`^${SETTINGS.option.replace("{}", "(\\d+)")}$`);
/** How many options each dropdown has shown, by its core. */
const optionCounts = new WeakMap();

const dialogAround = (element) => closestTo(element, "dialog, [role=dialog], [role=alertdialog]");
const isExpanded = (face) => face.matches("[aria-expanded=true]") || face.querySelector("[aria-expanded=true]") !== null;
const optionText = (option) => squeeze(option.textContent) || option.ariaLabel || option.title || "";

function canBePicked(option) {
  const { width, height } = boxOf(option), near = [option, option.parentElement, option.parentElement?.parentElement];
  const looksDisabled = near.some((element) => element && /(^|[\s_-])disabled(\s|$)/.test(attributeOf(element, "class") ?? ""));
  return width > 2 && height > 2 && !looksDisabled && !option.closest(DISABLED) && optionText(option) !== "" && option.dataset.value !== "";
}

/** The days of the first month among some elements, or none if they are no calendar. */
function daysAmong(parts) {
  const days = [];
  for (const part of parts) {
    const isInnermost = () => ![...part.children].some((child) => child.textContent.trim());
    if (Number(part.textContent) === days.length + 1 && days.length < 31 && isInnermost()) days.push(part);
  }
  return days.length >= 28 ? days : [];
}

/** The elements with an option's role. A list may keep those for screen readers, and show plain rows. */
function optionsAmong(parts) {
  const declared = parts.filter((part) => part.matches("[role=option], [role^=menuitem], [role=treeitem]") && canBePicked(part));
  if (declared.length) return declared;
  const hasHand = (element) => getComputedStyle(element).cursor === "pointer";
  const rows = parts.filter((part) => (part.localName === "li" || (hasHand(part) && part.parentElement && !hasHand(part.parentElement))) && canBePicked(part));
  return [...Map.groupBy(rows, (row) => row.parentElement).values()].sort((a, b) => b.length - a.length)[0] ?? [];
}

/** The option that a value means: the one with that text, or the one that a marker counts to. */
function optionMeant(options, value, current = "") {
  const number = Number(OPTION_MARKER.exec(value)?.[1]), text = value.split(SETTINGS.choose)[0].toLowerCase();
  if (!number) return options.find((option) => optionText(option).toLowerCase() === text) ?? options.find((option) => optionText(option).toLowerCase().includes(text));
  // A list of commands may have one that deletes. Only its text can ask for that one.
  const harmless = options.filter((option) => !logsOut(option) && !means("delete", optionText(option)));
  const start = (number - 1) % harmless.length, inTurn = [...harmless.slice(start), ...harmless.slice(0, start)];
  // A second click would take back one of several choices.
  return inTurn.find((option) => !current.includes(optionText(option))) ?? inTurn[0];
}

/** Knows what a field has opened: whatever shows now, and did not when this was made. */
class Popup {
  #face;
  #before;

  constructor(face) {
    this.#face = face;
    this.#before = new Set(candidatesFor(face));
  }

  get parts() {
    return candidatesFor(this.#face).filter((part) => !this.#before.has(part) && !this.#face.contains(part));
  }

  get entries() {
    const { parts } = this, days = daysAmong(parts);
    return days.length ? { days: days.filter(canBePicked), options: [] } : { days, options: optionsAmong(parts) };
  }

  get isOpen() {
    return Object.values(this.entries).some(({ length }) => length);
  }
}

function* clickAndSettle(element) {
  yield ["click", element];
  yield ["settle"];
}

function* pressAndSettle(...keys) {
  yield ["press", ...keys];
  yield ["settle"];
}

/** In a dialog, Escape would close the form too if no list takes it. A click on the title is safe there. */
function* closePopup(face, popup = null) {
  if (isExpanded(face)) return yield* pressAndSettle("Escape");
  const focus = face.getRootNode().activeElement, dialog = dialogAround(face);
  if (popup ? !popup.isOpen : !face.contains(focus)) return;
  if (dialogAround(focus ?? face) !== dialog) return yield* pressAndSettle("Escape");
  focus?.blur();
  yield ["settle"];
  if (!popup?.isOpen) return;
  const title = dialog && [...labellersOf(dialog), ...dialog.querySelectorAll("h1, h2, h3, h4, [class*=title]")].find((near) => isShown(near) && !isCovered(near));
  if (title || !dialog) yield* title ? clickAndSettle(title) : pressAndSettle("Escape");
}

function* pickDay(popup, number) {
  const { days } = popup.entries, day = days[Math.min(number, days.length) - 1];
  const confirming = () => popup.parts.find((part) => part.matches("button, [role=button]") && means("confirm", textOf(part)) && canBePicked(part));
  yield* clickAndSettle(day);
  // A calendar that stays open may want the end of a range.
  const later = !confirming() && popup.entries.days.find(({ textContent }) => Number(textContent) > Number(day.textContent));
  if (later) yield* clickAndSettle(later);
  if (confirming()) yield* clickAndSettle(confirming());
}

/** Opens a field and picks what `value` means. Returns whether there was such an entry. */
function* pickEntry({ face, core }, value) {
  yield* closePopup(face);
  const popup = new Popup(face), current = `${squeeze(face.textContent)} ${core.value ?? ""}`;
  yield* clickAndSettle(face);
  if (!popup.isOpen && face.isConnected) core.focus(), yield* pressAndSettle("ArrowDown");
  const { days, options } = popup.entries, number = Number(OPTION_MARKER.exec(value)?.[1] ?? /\d+$/.exec(value)?.[0]);
  let option = optionMeant(options, value, current);
  if (options.length) optionCounts.set(core, options.length);
  if (options.length && !option && core.localName === "input" && !core.readOnly) {
    // A long list shows only some of its options until a text narrows it.
    yield ["type", core, value];
    yield ["settle"];
    option = optionMeant(popup.entries.options, value);
  }
  const isPicked = Boolean(days.length ? number : option && !isExcluded(option));
  if (isPicked && days.length) yield* pickDay(popup, number);
  for (let level = 0; isPicked && option && level < MAX_LEVELS; level++) {
    const next = new Popup(face), known = new Set(options.map(optionText));
    yield* clickAndSettle(option);
    const deeper = isExpanded(face) ? next.entries.options.filter((other) => !known.has(optionText(other)) && !isExcluded(other)) : [];
    option = optionMeant(deeper, SETTINGS.option.replace("{}", 1));
  }
  if (face.isConnected) yield* closePopup(face, popup);
  return isPicked;
}
