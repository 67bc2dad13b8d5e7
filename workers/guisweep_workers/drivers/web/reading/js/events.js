// The events that are signs of an action, each as a bit. The probe and the page script share them.

const CLICK = 1, DOWN = 2, MOVE = 4, DOUBLE = 8, MENU = 16, HOVER = 32, KEY = 64, ESCAPE = 128;
const DROP = 256, SCROLL = 512, CHANGE = 1024, WATCHED = 2048, FOCUS = 4096, INPUT = 8192;
const UP = 16384, DRAG = 32768, WHEEL = 65536, PASTE = 1 << 17;
// These are no events, but what a handler's source shows: it reads arrow keys or files, or times a press.
const ARROWS = 1 << 18, FILES = 1 << 19, HOLD = 1 << 20;

const EVENT_BITS = {
  __proto__: null,
  click: CLICK, mouseup: CLICK | UP, pointerup: CLICK | UP, mousedown: DOWN, pointerdown: DOWN,
  mousemove: MOVE, pointermove: MOVE, dblclick: DOUBLE, doubleclick: DOUBLE, contextmenu: MENU,
  mouseenter: HOVER, mouseover: HOVER, pointerenter: HOVER, pointerover: HOVER,
  keydown: KEY, keyup: KEY, keypress: KEY, input: INPUT, beforeinput: INPUT, change: CHANGE,
  focus: FOCUS, focusin: FOCUS, dragstart: DRAG, drop: DROP, dragover: DROP,
  scroll: SCROLL, scrollend: SCROLL, wheel: WHEEL, paste: PASTE,
  longpress: HOLD, "long-press": HOLD, taphold: HOLD,
};
