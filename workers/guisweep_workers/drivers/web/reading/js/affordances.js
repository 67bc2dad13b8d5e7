// Decides which actions an element offers. Each action needs a sign of it on the page.

const CLICK_ROLES = /^(button|link|tab|menuitem\w*|option|checkbox|radio|switch|treeitem|combobox|slider|spinbutton)$/;
const BUTTON_TYPES = /^(submit|image|button|reset)$/;
const PICKER_TYPES = /^(range|color|date|time|month|week|datetime-local)$/;
const DRAG_SIGNS = /\b(ui-draggable|ui-sortable-handle|draggable|sortable-item|drag-handle)\b/;
const DROP_SIGNS = /\b(ui-droppable|droppable|drop-?(zone|target|area))\b/;
const CANVAS_SIGNS = /canvas|workspace|board|stage|diagram/i;
const HOLD_SIGNS = /\b(hold|long.?press)\b/i;
const FILE_DROP_SIGNS = /\b(drop|drag)\b.*\b(file|image|photo|csv|upload)/i;
// In these, an arrow key only moves to an item that can also be clicked.
const ARROWS_ONLY_MOVE = /^(tab\w*|menu\w*|option|listbox|button|radio\w*|toolbar|tree\w*|dialog|grid\w*|row|columnheader|link)$/;
const PRIMARY_CLASS = /(^|[\s_-])(primary|cta)(\s|$)/;
const COMPOSITE_VERBS = { dropdown: ["click", "select"], listbox: ["select"], toggle: ["click"], slider: ["type"], sections: ["type"] };
const MIN_DROP_AREA = [200, 150]; // px
const MIN_SURFACE = 80; // px; a smaller drawing is an icon

const isToggle = (element) => element.localName === "input" && /^(checkbox|radio)$/.test(element.type);
const isEditor = (element) => element.isContentEditable && !element.parentElement?.isContentEditable;
const isDisabled = (element) => element.matches(DISABLED);
const submits = (element) => /^(button|input)$/.test(element.localName) && /^(submit|image)$/.test(element.type);
const posts = (element) => submits(element) && /^post$/i.test(element.formMethod || (element.form && attributeOf(element.form, "method")));

/** What a library shows in place of a select that it has shrunk to a dot, as Select2 does. */
const standInOf = (control) => (control?.localName === "select" && control.offsetWidth <= 1 && control.previousElementSibling?.role !== "combobox" ? control.nextElementSibling : null);

/** The input that an element is, or that it stands in for as the label of a hidden checkbox. */
function controlOf(element) {
  switch (element.localName) {
    case "input":
      return BUTTON_TYPES.test(element.type) ? null : element;
    case "select":
    case "textarea":
      return element;
    case "label": {
      const { control } = element;
      if (!control || !isToggle(control)) return null;
      return !isShown(control) || control.offsetWidth <= 1 || control.getBoundingClientRect().right < 0 ? control : null;
    }
    default:
      return editorFields.get(element) ?? (isEditor(element) || element.editContext ? element : null);
  }
}

function directTextOf(element) {
  let text = "";
  for (let node = element.firstChild; node && text.length < 2000; node = node.nextSibling) {
    if (node.nodeType === Node.TEXT_NODE) text += node.data;
  }
  return text && squeeze(text);
}

function verbsOfControl(control, { bits, cursor }, place) {
  if (isToggle(control)) return ["click"];
  if (control.localName === "select") return control.options.length ? ["select"] : [];
  if (control.type === "file") return ["upload"];
  if (control.readOnly) {
    const opens = bits & (CLICK | DOWN | FOCUS) || place.hearsFocus || cursor === "pointer" || control.matches("[aria-haspopup], [role=combobox]");
    return opens || place.triggers.get(control) ? ["click"] : [];
  }
  const isLine = control.localName === "input" && !PICKER_TYPES.test(control.type);
  const hearsEnter = bits & KEY || (isLine && !control.form && (bits & CHANGE || place.hearsKeys));
  return ["type", hearsEnter && "enter", bits & PASTE && "paste"].filter(Boolean);
}

function verbsOfComposite({ kind, core }, node, place) {
  if (kind === "cell") return [...verbsOf(node, place), "type"];
  // A read-only input without a role may only show a value.
  const opens = core.matches("[role], [aria-haspopup], [type=range]") || core !== node.element || verbsOfControl(core, node, place).length > 0;
  return opens ? [...COMPOSITE_VERBS[kind]] : [];
}

/** "accent" for a strong colour other than red, "black", or "" for any other. */
function toneOf(colour) {
  const [, space, values] = /^(rgb|okl)\w*\((.*)\)/.exec(colour) ?? [], [a, b, c, alpha = 1] = values?.match(/-?[\d.]+/g).map(Number) ?? [];
  if (!space || alpha < 0.9) return "";
  if (space === "okl") return a < 0.25 ? "black" : b > 0.1 && c > 45 ? "accent" : "";
  if (Math.max(a, b, c) < 50) return "black";
  return Math.max(a, b, c) - Math.min(a, b, c) > 70 && !(a > 2 * b && a > 2 * c) ? "accent" : "";
}

/** Whether a button is drawn to stand out: filled or outlined in an accent colour, or black on a light page. */
function isPrimary({ element, attributes, style, text }) {
  if (!text && element.localName !== "input") return false;
  if (says(attributes, "class", PRIMARY_CLASS)) return true;
  if (!/^(button|a|input)$/.test(element.localName) && attributes.get("role") !== "button") return false;
  const fill = toneOf(style.backgroundColor);
  if (fill) return fill === "accent" || toneOf(styleOf(parentOf(element)).color) === "black";
  return style.borderTopStyle !== "none" && toneOf(style.borderTopColor) === "accent" && toneOf(style.color) === "accent";
}

function isSurface(element, bits, box, place) {
  if (box.width < MIN_SURFACE || box.height < (element.localName === "canvas" ? 20 : MIN_SURFACE)) return false;
  if (element.localName === "canvas") return Boolean(bits & DOWN) || place.pressedAbove;
  if (!(bits & DOWN)) return false;
  const drawing = element.localName === "svg" ? element : element.querySelector(":scope > svg");
  return drawing ? drawing.getBoundingClientRect().width >= MIN_SURFACE : Boolean(bits & MOVE) && !element.firstElementChild;
}

/** A listener on a whole region only delegates or closes menus, so the region is no control. */
function isRegion(element, box, viewport) {
  const isLarge = box.width * box.height > 0.4 * viewport.right * viewport.bottom;
  return /^(html|body|form)$/.test(element.localName) || (isLarge && element.querySelector("a, button, input") !== null);
}

const isNativelyClickable = (element) =>
  /^(button|summary|input)$/.test(element.localName) ||
  (/^(a|area)$/.test(element.localName) && element.matches("[*|href]")) ||
  (element.localName === "details" && !element.open && !element.querySelector(":scope > summary")) ||
  (/^(video|audio)$/.test(element.localName) && element.controls);

const opensOnHover = (element) =>
  element.hasAttribute("aria-haspopup") ||
  [element.lastElementChild, element.nextElementSibling].some((near) => near && !isVisible(near, STRICTLY));

/** `place` is what the walk knows of the element's ancestors; `bits` are the events it handles. */
function verbsOf({ element, attributes, bits, box, cursor, text }, place) {
  const verbs = [];
  const region = bits !== 0 && isRegion(element, box, place.layout.viewport);
  const drags = attributes.get("draggable") === "true" || says(attributes, "class", DRAG_SIGNS) || says(attributes, "aria-roledescription", /sortable|draggable/i) ||
    Boolean(bits & DRAG && element.draggable) || (cursor !== place.cursor && /^(move|grab)$/.test(cursor));
  const draws = isSurface(element, bits, box, place);
  const looksClickable = (cursor === "pointer" && place.cursor !== "pointer" && !place.inControl && element.localName !== "label") ||
    says(attributes, "role", CLICK_ROLES);
  const hears = bits & (drags ? CLICK : CLICK | DOWN) && !region;
  const reveals = place.triggers.get(element);
  const opensOnFocus = attributes.has("tabindex") && !region && ((bits & FOCUS && element.tabIndex >= 0) || reveals === "focus");
  const clicks = isNativelyClickable(element) || looksClickable || hears || draws || opensOnFocus;
  if (clicks) verbs.push("click");
  if (drags) verbs.push("drag");
  if (draws) verbs.push("draw");
  if (!region || draws) {
    if (bits & DOUBLE) verbs.push("double_click");
    if (bits & MENU) verbs.push("right_click");
    if (bits & KEY && !clicks && element.hasAttribute("tabindex")) verbs.push("enter");
    if (bits & HOLD || (bits & DOWN && HOLD_SIGNS.test(text))) verbs.push("long_click");
  }
  const takesArrows = bits & ARROWS ? !says(attributes, "role", ARROWS_ONLY_MOVE) : attributes.get("role") === "separator";
  if (takesArrows && attributes.has("tabindex") && !isNativelyClickable(element)) verbs.push("press");
  if (bits & (PASTE | DROP) && !/^(html|body)$/.test(element.localName)) {
    if (bits & PASTE) verbs.push("paste");
    if (bits & FILES || (bits & DROP && FILE_DROP_SIGNS.test(text))) verbs.push("drop");
  }
  if (reveals === "hover" || (bits & HOVER && !region && !draws && (!clicks || opensOnHover(element)))) verbs.push("hover");
  if ((bits & SCROLL && directionOf(element)) || (bits & WHEEL && (!region || draws))) verbs.push("scroll");
  return verbs;
}

const takesDrops = ({ attributes, bits }) => Boolean(bits & DROP) || says(attributes, "class", DROP_SIGNS);

/** An editor's canvas often takes drops without a listener for them, by where the mouse is let go. */
function mayTakeDrops({ element, attributes, bits, box }, verbs) {
  if (box.width < MIN_DROP_AREA[0] || box.height < MIN_DROP_AREA[1] || /^(html|body)$/.test(element.localName)) return false;
  return Boolean(bits & UP) || verbs.includes("draw") || /^(canvas|svg)$/.test(element.localName) ||
    says(attributes, "class", CANVAS_SIGNS) || says(attributes, "id", CANVAS_SIGNS);
}
