// Says where the pointer can reach an element, and whether something covers it.

const SPOTS = [[0.5, 0.5], [0.15, 0.5], [0.85, 0.5], [0.5, 0.15], [0.5, 0.85]];

const EDGE_SPOTS = [[0.02, 0.5], [0.97, 0.5], [0.5, 0.02], [0.5, 0.97]];
const CORNER_SPOTS = [[0.02, 0.02], [0.97, 0.02], [0.02, 0.97], [0.97, 0.97]];
const INNER_SPOTS = [[0.3, 0.3], [0.7, 0.3], [0.3, 0.7], [0.7, 0.7]];

const parentOf = (node) => propertyOf(node, "assignedSlot") ?? propertyOf(node, "parentElement") ?? propertyOf(node, "parentNode")?.host ?? null;
const styleOf = (element) => window.getComputedStyle(element);

function isWithin(node, ancestor) {
  while (node && node !== ancestor) node = parentOf(node);
  return node !== null;
}

/** The part of a box that lies in another, or null. */
function overlap(box, frame) {
  const left = Math.max(box.left, frame.left), right = Math.min(box.right, frame.right);
  const top = Math.max(box.top, frame.top), bottom = Math.min(box.bottom, frame.bottom);
  return right - left >= 1 && bottom - top >= 1 ? { left, top, right, bottom } : null;
}

const touches = (box, frame) => box.right >= frame.left && box.left <= frame.right && box.bottom >= frame.top && box.top <= frame.bottom;
const viewportOf = ({ defaultView: view }) => ({ left: 0, top: 0, right: view.innerWidth, bottom: view.innerHeight });
const spotIn = (box, [x, y]) => [box.left + x * (box.right - box.left), box.top + y * (box.bottom - box.top)];

function receives(element, [x, y]) {
  const root = element.getRootNode();
  const hit = root.elementFromPoint(x, y);
  if (hit === element) return true;
  return hit !== null && (isWithin(hit, element) || hit === root.host || closestTo(hit, "label")?.control === element);
}

/** A point of the element's own frame at which it gets the pointer now, or null. */
function reachablePoint(element, box, viewport) {
  const shown = overlap(box, viewport);
  if (!shown) return null;
  const centre = spotIn(shown, SPOTS[0]);
  if (receives(element, centre)) return centre;
  // A link that wraps has a box for each line, and nothing of its own in the middle.
  for (const line of [...Element.prototype.getClientRects.call(element)].slice(0, 3)) {
    const part = overlap(line, viewport);
    const point = part && SPOTS.map((spot) => spotIn(part, spot)).find((spot) => receives(element, spot));
    if (point) return point;
  }
  return null;
}

/** A point of the element's frame, as a point of the top frame. */
function inTopFrame(element, [x, y]) {
  for (let view = element.ownerDocument.defaultView; view !== window; view = view.parent) {
    const [left, top] = contentCorner(view.frameElement);
    [x, y] = [x + left, y + top];
  }
  return [x + placement.corner[0], y + placement.corner[1]];
}

/** Decides which elements of one document can be reached in its current layout. */
class Layout {
  #layers = new Map();
  #overlay;
  #isCoveredByPanels;
  #sheets = []; // what is large, lies over the page and scrolls with it
  #openScrollers = new Map();
  #floating = []; // the boxes of what is out of the flow, and so may lie over anything
  scrolledByScript = new Set(); // boxes without scroll bars that follow the mouse wheel
  #inTheOpen = new Set(); // parents of which one child has been hit

  constructor(doc) {
    this.doc = doc;
    this.viewport = viewportOf(doc);
  }

  noteFloating({ element, box, style }, isClipped) {
    if (overlap(box, this.viewport)) this.#floating.push(box);
    const isLarge = box.width * box.height > 0.25 * this.viewport.right * this.viewport.bottom;
    const blocks = () => style.position === "absolute" && style.pointerEvents !== "none" && style.visibility === "visible";
    if (isLarge && !isClipped && blocks()) this.#sheets.push({ element, box });
  }

  /**
   * Like `canReach`, once all that floats has been noted. A hit test takes longer the more siblings
   * there are, so one stands for those of its siblings that nothing floats over or clips.
   */
  shows({ element, box, clip, style, usable }) {
    const [x, y] = spotIn(box, SPOTS[0]);
    const holdsCentre = (frame) => x >= frame.left && x < frame.right && y >= frame.top && y < frame.bottom;
    const parent = element.parentNode;
    const isPlain = clip && holdsCentre(clip) && box.width > 1 && box.height > 1 && !this.#floating.some(holdsCentre);
    if (isPlain && this.#inTheOpen.has(parent) && style.pointerEvents !== "none") return true;
    if (isPlain && receives(element, [x, y])) return Boolean(this.#inTheOpen.add(parent));
    return this.canReach(element, box, usable);
  }

  /** Whether a user could get the pointer onto the element, scrolling if need be. */
  canReach(element, box, needsPointer) {
    if (box.width <= 1 || box.height <= 1) return false;
    if (reachablePoint(element, box, this.viewport)) return true;
    const shown = overlap(box, this.viewport);
    const scrolled = this.#scrolledAway(element, box);
    if (scrolled === null) return false;
    if (!scrolled && shown) {
      const hit = element.getRootNode().elementFromPoint(...spotIn(shown, SPOTS[0]));
      if (hit && isWithin(element, hit)) return !needsPointer;
      if (!this.#slidesOutFromUnder(element, hit)) return false;
    }
    if (needsPointer && styleOf(element).pointerEvents === "none") return false;
    if (scrolled === true ? this.#isUnderSheet(element, box) : scrolled && !this.#isOpen(scrolled)) return false;
    return this.isAboveOverlays(element);
  }

  /** Whether the element is clear of what stays over the page as that scrolls. */
  isAboveOverlays(element) {
    if (this.overlay) return this.#isAboveOverlay(element);
    return this.#layerOf(element) !== null || !this.isCoveredByPanels;
  }

  /** Whether fixed panels hide all but a hole, as in a welcome tour, or the body draws a backdrop. */
  get isCoveredByPanels() {
    const isFree = (spot) => !this.#layerOf(this.doc.elementFromPoint(...spotIn(this.viewport, spot)));
    const hasPanels = () => [EDGE_SPOTS, INNER_SPOTS, CORNER_SPOTS].every((spots) => spots.filter(isFree).length <= 1);
    const hasBackdrop = (part) => {
      const { content, position, pointerEvents, zIndex, width, height } = window.getComputedStyle(this.doc.body, part);
      const fills = () => parseFloat(width) > 0.9 * this.viewport.right && parseFloat(height) > 0.9 * this.viewport.bottom;
      return content !== "none" && position === "fixed" && pointerEvents !== "none" && !(zIndex < 0) && fills();
    };
    return (this.#isCoveredByPanels ??= hasPanels() || (this.doc.body !== null && ["::before", "::after"].some(hasBackdrop) && this.#hitsOnlyBody()));
  }

  #hitsOnlyBody() {
    return INNER_SPOTS.map((spot) => this.doc.elementFromPoint(...spotIn(this.viewport, spot))).every((hit) => hit === this.doc.body || this.#layerOf(hit));
  }

  /** Whether a scrolling box can be reached, and so also its content that is out of view. */
  #isOpen(scroller) {
    if (!this.#openScrollers.has(scroller)) this.#openScrollers.set(scroller, this.canReach(scroller, boxOf(scroller), false));
    return this.#openScrollers.get(scroller);
  }

  /** No hit test works out of view, so this goes by the order in which things are painted. */
  #isUnderSheet(element, box) {
    const [x, y] = spotIn(box, SPOTS[0]);
    const levelOf = (node, other) => {
      let level = -0.5; // what is in the flow lies below all that is positioned, but for a negative z-index
      for (let up = node; up && !isWithin(other, up); up = parentOf(up)) {
        const { position, zIndex } = styleOf(up);
        level = zIndex !== "auto" ? Number(zIndex) : position !== "static" && level === -0.5 ? 0 : level;
      }
      return level;
    };
    return this.#sheets.some(({ element: sheet, box: { left, top, right, bottom } }) =>
      x >= left && x < right && y >= top && y < bottom && !isWithin(element, sheet) && !isWithin(sheet, element) && levelOf(sheet, element) > levelOf(element, sheet));
  }

  /** The modal dialog or the backdrop that hides the page, if there is one. */
  get overlay() {
    if (this.#overlay === undefined) {
      const layers = CORNER_SPOTS.map((spot) => this.#layerOf(this.doc.elementFromPoint(...spotIn(this.viewport, spot))));
      const backdrop = layers.find((layer) => layer && this.#fillsViewport(layer));
      this.#overlay = this.doc.querySelector("dialog:modal") ?? backdrop ?? null;
    }
    return this.#overlay;
  }

  #isAboveOverlay(element) {
    if (isWithin(element, this.overlay)) return true;
    const layer = this.#layerOf(element);
    return layer !== null && reachablePoint(layer, boxOf(layer), this.viewport) !== null;
  }

  #fillsViewport(layer) {
    const { width, height } = boxOf(layer);
    return width > 0.9 * this.viewport.right && height > 0.9 * this.viewport.bottom;
  }

  /** The nearest ancestor that stays put when the page scrolls. */
  #layerOf(element) {
    if (!element) return null;
    if (!this.#layers.has(element)) {
      const stays = /fixed|sticky/.test(styleOf(element).position);
      this.#layers.set(element, stays ? element : this.#layerOf(parentOf(element)));
    }
    return this.#layers.get(element);
  }

  /** Whether scrolling would free the element from a bar that is fixed over it. */
  #slidesOutFromUnder(element, hit) {
    const bar = this.#layerOf(hit);
    if (!bar || this.#layerOf(element)) return false;
    const { top, bottom } = boxOf(bar);
    const page = this.doc.scrollingElement;
    const middle = this.viewport.bottom / 2;
    if (bottom < middle) return page.scrollTop > 0;
    return top > middle && page.scrollTop + page.clientHeight < page.scrollHeight - 1;
  }

  /** What must scroll for the element to show: a box, true for the page, or false. Null if none would do. */
  #scrolledAway(element, box) {
    let scrolled = false;
    let isFixed = styleOf(element).position === "fixed";
    for (let up = parentOf(element); up && !isFixed && up !== this.doc.documentElement; up = parentOf(up)) {
      const { overflow, position } = styleOf(up);
      isFixed = position === "fixed";
      // The body's overflow is the page's, unless the root has one of its own.
      if (overflow === "visible" || (up === this.doc.body && styleOf(this.doc.documentElement).overflow === "visible")) continue;
      const frame = boxOf(up);
      if (overlap(box, frame)) continue;
      if (!(/auto|scroll/.test(overflow) || this.scrolledByScript.has(up)) || frame.height < 2) return null;
      [scrolled, box] = [up, frame];
    }
    if (overlap(box, this.viewport)) return scrolled;
    const page = this.doc.scrollingElement ?? this.doc.documentElement;
    // A page in a right-to-left language begins at its right edge.
    const beyondLeft = styleOf(this.doc.body ?? page).direction === "rtl" ? page.scrollWidth - page.clientWidth : 0;
    const [left, top] = [-page.scrollLeft - beyondLeft, -page.scrollTop];
    const sheet = { left, top, right: left + page.scrollWidth, bottom: top + page.scrollHeight };
    return !isFixed && overlap(box, sheet) ? scrolled || true : null;
  }
}
