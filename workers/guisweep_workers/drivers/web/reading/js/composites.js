// Recognises fields that a page builds from other elements, by their ARIA patterns. Exported tests
// embed this file. A composite's *core* has the role, and its *face* is what a user sees and clicks.

const CORES = [
  ...["combobox", "listbox", "slider", "spinbutton", "switch", "checkbox", "radio", "gridcell"].map((role) => `[role=${role}]`),
  "[aria-haspopup=listbox], [aria-haspopup=dialog], [aria-haspopup=grid], input[type=range], input[readonly]",
].join(", ");
const NATIVE_FIELDS = "input:not([type=hidden]), select, textarea";
const DISABLED = ":disabled, [aria-disabled=true]";
const DATE_SIGNS = /(?<![a-z])date(?!d)/i;
const ASKS_TO_CHOOSE = /^\W*(please )?(select|choose|pick)\b/i;
const FACE_SIZE = [12, 160]; // px: the least width and height, and the most height

const isClipped = ({ clip, clipPath }) => clip.startsWith("rect(0") || clipPath === "inset(50%)";

function takesPointer(element) {
  const style = getComputedStyle(element);
  return isVisible(element, STRICTLY) && boxOf(element).width > 1 && style.pointerEvents !== "none" && !isClipped(style);
}

const isTypeable = (input) => !input.readOnly && input.inputMode !== "none" && takesPointer(input);

/** Whether a field's markup says that it is for a date. */
function mayOpenCalendar(field) {
  const holdsOnlyIt = (near) => near && boxOf(near).height < FACE_SIZE[1] / 2 && near.querySelectorAll(NATIVE_FIELDS).length <= 2;
  const around = [field.parentElement, field.parentElement?.parentElement].filter((near) => near && DATE_SIGNS.test(attributeOf(near, "class") ?? ""));
  const texts = [attributeOf(field, "class"), field.textContent, field.placeholder, field.ariaLabel, field.labels?.[0]?.textContent];
  return texts.some((text) => DATE_SIGNS.test(text ?? "")) || around.some(holdsOnlyIt) || /\b(19|20)\d\d\b/.test(field.textContent);
}

/** The box that a page draws for an input which it hides. */
function drawnAround(input) {
  let firstLarge = null;
  for (let up = input, depth = 0; up && depth < 6; up = up.parentElement, depth++) {
    const { width, height } = boxOf(up), { borderBottomWidth, boxShadow, backgroundColor } = getComputedStyle(up);
    if (height > FACE_SIZE[1] || up.localName === "form" || [...up.querySelectorAll(NATIVE_FIELDS)].some((other) => other !== input && takesPointer(other))) break;
    if (Math.min(width, height) < FACE_SIZE[0] || !takesPointer(up)) continue;
    if (parseFloat(borderBottomWidth) > 0 || boxShadow !== "none" || backgroundColor !== "rgba(0, 0, 0, 0)") return up;
    firstLarge ??= up;
  }
  return firstLarge ?? input;
}

/** A grid does not have to say which cells can be edited, so each one that can have the focus may. */
function mayBeEdited(cell) {
  const grid = cell.closest("[role=grid], [role=treegrid]");
  if (!grid || !cell.hasAttribute("tabindex") || (cell.ariaReadOnly ?? grid.ariaReadOnly) === "true") return false;
  const isDay = /^\s*\d?\d?\s*$/.test(cell.textContent) && [7, 8].includes(cell.parentElement.childElementCount);
  return !isDay && cell.localName !== "button" && !cell.querySelector(`a[href], button, [role=button], [role=checkbox], ${NATIVE_FIELDS}`);
}

/** Whether a listbox is a field of its own, and not the open list of another. */
function standsAlone(listbox) {
  const isOwned = listbox.id && listbox.getRootNode().querySelector(["aria-controls", "aria-owns"].map((name) => `[${name}~="${CSS.escape(listbox.id)}"]`));
  return !isOwned && (listbox.ariaRequired === "true" || listbox.closest("form") !== null);
}

/** Whether an element opens a list or a calendar, and takes no typed text. */
function isDropdown(core) {
  const input = core.localName === "input" ? core : core.querySelector("input:not([type=hidden])");
  if (core.isContentEditable || (input && isTypeable(input)) || core.parentElement?.closest("[role=combobox]")) return false;
  if (core.matches("[role=combobox], [aria-haspopup=listbox]")) return true;
  if (input === core) return core.readOnly && core.type === "text" && (mayOpenCalendar(core) || ASKS_TO_CHOOSE.test(core.placeholder));
  // A button that has a label stands for a field.
  return core.labels?.length > 0 || (Boolean(core.textContent.trim()) && mayOpenCalendar(core));
}

const sectionsOf = (group) => [...group.querySelectorAll("[role=spinbutton]")];

/** The composite of which an element is the core, or null. */
function compositeAround(core) {
  const isInput = core.localName === "input";
  const as = (kind) => ({ kind, core, face: isInput ? drawnAround(core) : core });
  if (/^(select|textarea|form)$/.test(propertyOf(core, "localName"))) return null;
  switch (core.type === "range" ? "slider" : core.role) {
    case "switch":
    case "checkbox":
    case "radio":
      return isInput || core.querySelector("input") ? null : as("toggle");
    case "slider":
      return isInput && takesPointer(core) ? null : as("slider");
    case "spinbutton": {
      const group = core.closest("[role=group]");
      if (isInput) return null;
      return group && sectionsOf(group).length > 1 ? { kind: "sections", core: group, face: group } : as("slider");
    }
    case "gridcell":
      return mayBeEdited(core) ? as("cell") : null;
    case "listbox":
      return standsAlone(core) ? as("listbox") : null;
    default:
      return isDropdown(core) ? as("dropdown") : null;
  }
}

/** The composite of which an element is the face or the core, or null. */
function compositeAt(element) {
  const cores = [element, ...element.querySelectorAll(CORES)].filter((core) => core.matches(CORES));
  return cores.map(compositeAround).find((found) => found?.face === element || found?.core === element) ?? null;
}

/** Which part of a date or a time each section of a group holds. Their labels may be in any language. */
function sectionParts(group) {
  const limits = sectionsOf(group).map((section) => Number(section.ariaValueMax));
  const isDay = (limit) => limit >= 28 && limit <= 31;
  let months = limits.filter((limit) => limit > 99).length || limits.filter(isDay).length;
  return limits.map((limit, place) => {
    if (limit > 99 || isDay(limit)) return limit > 99 ? "year" : "day";
    if (limit === 59) return limits[place - 1] === 59 ? "second" : "minute";
    if (limit === 12 && limits[place + 1] !== 59 && months-- > 0) return "month";
    return limits[place + 1] === 59 ? "hour" : "period";
  });
}
