"use strict";
// Builds elements. Text only ever goes in as text nodes, so an app's text cannot become markup.

const DATA = JSON.parse(document.getElementById("data").textContent);
const LOOKS = new Map(DATA.looks);

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function pen(look, width) {
  const dash = look.dash.map((length) => length * width).join(" ");
  return { fill: "none", stroke: look.colour, "stroke-width": width, "stroke-dasharray": dash };
}

function keyFor(label, look) {
  const stroke = svg("path", { d: "M0 5H24", ...pen(look, 2.5) });
  const swatch = svg("svg", { class: "swatch", viewBox: "0 0 24 10" }, stroke);
  return html("span", { class: "tool" }, swatch, label);
}

/** Lets the keyboard move through `length()` items. */
function moveByKeys(element, length, current, choose) {
  element.addEventListener("keydown", (event) => {
    const page = Math.ceil(length() / 10);
    const by = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1, PageUp: -page, PageDown: page, Home: -Infinity, End: Infinity }[event.key];
    // Alt and the left arrow is the browser's Back.
    if (!by || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    choose(Math.min(length() - 1, Math.max(0, current() + by)));
  });
}
