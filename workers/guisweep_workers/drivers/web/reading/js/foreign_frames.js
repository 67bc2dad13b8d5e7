// Passes the driver's calls on to frames of other origins, where another copy of this script runs.

const AIMING_CALLS = new Set(["point", "spots", "dragPath", "fillPlan", "wheelPlan", "focus"]);
/** Where this copy's frame lies in the tab. The top frame sends it with each call. */
let placement = { prefix: "", corner: [0, 0], size: null, frames: [] };
/** The frames of other origins that the last scan found, each with the start of its locators. */
let foreignFrames = [];

function placementOf({ element, prefix }) {
  return { prefix, corner: inTopFrame(element, contentCorner(element)), size: [innerWidth, innerHeight], frames: [...framesAround(element), true] };
}

async function callInFrame(frame, name, args, limit) {
  const call = () => bridges.get(frame.element.contentWindow)?.call([name, args, placementOf(frame)], limit) ?? null;
  if (!AIMING_CALLS.has(name)) return call();
  frame.element.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  const { corner } = placementOf(frame), result = await call();
  // Scrolling to a widget may have moved its frame.
  return String(corner) === String(placementOf(frame).corner) ? result : call();
}

/** The frame that a call is about, by the locator in its first argument. */
function frameOfCall([first]) {
  const locator = bridges.size && [first].flat(2).find((text) => text?.includes?.(" >>> "));
  return locator ? foreignFrameAt(locator) : null;
}

/** The rows of those frames whose origins match one of the globs `options.origins`. */
async function rowsOfForeignFrames(options) {
  const patterns = options.origins.map((glob) => new RegExp(`^${glob.replace(/[.[\]]/g, "\\$&").replaceAll("*", ".*")}$`));
  const allowed = foreignFrames.filter(({ element }) => patterns.some((pattern) => pattern.test(bridges.get(element.contentWindow)?.origin)));
  const scans = await Promise.all(allowed.map((frame) => callInFrame(frame, "observe", [options], options.limit + 500)));
  return scans.map((scan) => scan?.rows).filter(Boolean);
}
