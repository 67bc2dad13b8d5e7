// Fills in the fields that need more than typing. Exported tests embed this file.

const MAX_ARROW_PRESSES = 100;
const TEXT_FIELDS = "textarea, input:not([type=checkbox], [type=radio], [type=submit], [type=image], [type=button])";
// Tried in turn where a field suggests nothing. Many wait for two or three letters.
const PREFIXES = ["a", "e", "o", "an", "er", "ar", "on", "in", "al", "ma", "ann", "ter", "mar", "and"];

const meansYes = (value) => /^(true|yes|on)$/i.test(value);

/** Types a few letters and takes the first suggestion. If none shows, types `fallback`. */
function* chooseSuggestion(field, prefix, fallback) {
  const isCombobox = field.closest("[role=combobox]") !== null;
  beforeSuggestions(field);
  for (const text of new Set([prefix, ...(fallback && isCombobox ? [""] : []), ...(fallback ? PREFIXES : [])])) {
    yield ["type", field, text];
    yield ["settle"];
    // Without a text, a combobox lists all of its options.
    if (!text && !isExpanded(field.closest("[role=combobox]") ?? field)) yield* pressAndSettle("ArrowDown");
    const found = suggestionFor(field, text);
    if (!found) continue;
    yield typeof found === "string" ? ["type", field, found] : ["click", found];
    yield ["settle"];
    if (isCombobox && isExpanded(field)) yield* closePopup(field);
    return true;
  }
  if (fallback) yield* specialFill(field, fallback) ?? [["type", field, fallback]];
  return "unsuggested";
}

/** Types a date and leaves the field. If the field does not keep it, picks its day in the calendar. */
function* enterDate(field, text) {
  const popup = new Popup(field);
  yield ["type", field, text];
  yield* pressAndSettle("Tab");
  if (!field.isConnected) return;
  if (!/\d/.test(field.value)) yield* pickEntry({ face: field, core: field }, SETTINGS.option.replace("{}", /(?<!\d)(1[3-9]|2[0-8])(?!\d)/.exec(text)?.[0] ?? 15));
  // In a range, the next field has the focus, and closing the calendar would discard this date.
  else if (!field.getRootNode().activeElement?.matches(TEXT_FIELDS)) yield* closePopup(field, popup);
}

function* addByEnter(field, text) {
  yield ["type", field, text];
  yield* pressAndSettle("Enter");
}

/** How each kind of composite gets a value. */
const COMPOSITE_FILLS = {
  dropdown: pickEntry,

  *listbox({ core }, value) {
    const option = optionMeant(optionsAmong([...core.querySelectorAll("[role=option]")]), value);
    if (!option || isExcluded(option)) return false;
    yield* clickAndSettle(option);
  },

  *toggle({ core, face }, value) {
    if ((core.ariaChecked === "true") !== meansYes(value)) yield ["click", face];
  },

  /** The first key shows how far each one moves the slider. */
  *slider({ core }, value) {
    const position = () => Number(core.ariaValueNow ?? core.value), start = position(), wanted = parseFloat(value);
    if (Number.isNaN(wanted) || wanted === start) return;
    const key = wanted > start ? "ArrowUp" : "ArrowDown";
    core.focus();
    yield* pressAndSettle(key);
    const presses = position() === start ? 0 : Math.round((wanted - position()) / (position() - start));
    if (presses > 0) yield ["press", ...Array(Math.min(presses, MAX_ARROW_PRESSES)).fill(key)];
  },

  /** Takes a date or a time as a native field does, such as "2030-06-15T10:30". */
  *sections({ core }, value) {
    const [, year, month, day] = /(\d{4})-(\d\d)(?:-(\d\d))?/.exec(value) ?? [], [, hour, minute] = /(\d\d):(\d\d)/.exec(value) ?? [];
    const parts = sectionParts(core), hourOfHalfDay = hour && String(hour % 12 || 12).padStart(2, "0");
    const keys = { year, month, day, hour: parts.includes("period") ? hourOfHalfDay : hour, minute, second: minute && "00", period: hour && (hour < 12 ? "a" : "p") };
    for (const [place, part] of parts.entries()) {
      sectionsOf(core)[place]?.focus();
      yield ["settle"];
      for (const key of keys[part] ?? ["Backspace"]) yield ["press", key];
    }
    yield ["settle"];
  },

  *cell({ core }, value) {
    const { left, top, right, bottom } = boxOf(core);
    const editor = () => {
      const focus = core.getRootNode().activeElement, box = focus && boxOf(focus);
      return focus?.matches(TEXT_FIELDS) && box.left < right && box.right > left && box.top < bottom && box.bottom > top ? focus : null;
    };
    yield* clickAndSettle(core);
    if (!editor() && core.contains(core.getRootNode().activeElement)) yield* pressAndSettle("F2");
    if (!editor() && core.isConnected && !isCovered(core)) yield ["click", core, 2], yield ["settle"];
    if (editor()) yield* addByEnter(editor(), value);
  },
};

/** The gesture that gives a field its value, or null if the field is native and the value has no marker. */
function specialFill(element, value) {
  const composite = compositeAt(element), before = (marker) => value.slice(0, -marker.length);
  if (composite) return COMPOSITE_FILLS[composite.kind](composite, value);
  if (element.type === "file") return value === SETTINGS.example ? uploadExample(element) : null;
  if (!element.matches(TEXT_FIELDS) || element.type === "password") return null;
  if (OPTION_MARKER.test(value)) return pickEntry({ face: element, core: element }, value);
  if (value.includes(SETTINGS.choose)) return chooseSuggestion(element, ...value.split(SETTINGS.choose));
  if (value.endsWith(SETTINGS.date)) return enterDate(element, before(SETTINGS.date));
  return value.endsWith(SETTINGS.enter) ? addByEnter(element, before(SETTINGS.enter)) : null;
}
