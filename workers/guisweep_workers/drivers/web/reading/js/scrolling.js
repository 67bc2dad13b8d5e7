// Scrolls by a screenful, so that whatever loads when it is seen gets its turn.

const SCREENFUL = 0.9;
let lastLength = 0;

const scrollerOf = (element) => (element === element.ownerDocument.documentElement ? element.ownerDocument.scrollingElement ?? element : element);
const canScrollDown = (element) => element.scrollTop + element.clientHeight < element.scrollHeight - 2;

/** Where a box has more to show, as steps across and down. A chat starts at its end, and goes up. */
function directionOf(element) {
  if (canScrollDown(element)) return [0, 1];
  const forward = styleOf(element).direction === "rtl" ? -1 : 1;
  if (Math.abs(element.scrollLeft) + element.clientWidth < element.scrollWidth - 2) return [forward, 0];
  if (element.scrollLeft) return [-forward, 0];
  return element.scrollTop > 0 && element !== element.ownerDocument.scrollingElement ? [0, -1] : null;
}

const lengthOf = (scroller) => scroller.scrollHeight + scroller.scrollWidth;

/** Whether there is more to scroll through than at the last call. */
function hasGrown(element) {
  const before = lastLength;
  return (lastLength = lengthOf(scrollerOf(element))) > before;
}

function wheelPlan(element) {
  const point = element === document.documentElement ? [innerWidth / 2, innerHeight / 2] : pointAt(element);
  const scroller = scrollerOf(element), direction = directionOf(scroller) ?? [0, 1];
  lastLength = lengthOf(scroller);
  return point && { point, direction, distance: direction[1] * Math.round(SCREENFUL * scroller.clientHeight) };
}

/** Scrolls one screenful. Returns null at the end, and otherwise whether the page has begun to react. */
async function scrollOn(element, [across, down]) {
  const scroller = scrollerOf(element), { scrollLeft, scrollTop } = scroller, { changes } = seen;
  scroller.scrollBy({ left: across * SCREENFUL * scroller.clientWidth, top: down * SCREENFUL * scroller.clientHeight, behavior: "instant" });
  if (scrollLeft === scroller.scrollLeft && scrollTop === scroller.scrollTop) return null;
  await frame();
  await turn();
  await turn();
  return changes !== seen.changes || Boolean(askProbe("status")?.[0]);
}

/** A key that is the same for the controls of similar rows. */
function kindOf({ element, shape, text }) {
  const section = element.localName === "a" ? /^\W*([^/?]*)/.exec(element.getAttribute("href") ?? "")[1] : null;
  return `${shape} ${section ?? text}`.replace(/\d+/g, "");
}
