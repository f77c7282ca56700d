// Tabs, menus and other controls that several views have.

import { current, go } from "./addresses.js";
import { h } from "./dom.js";
import { link } from "./links.js";
import { recall, remember } from "./place.js";

const STEPS = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 };

/** The controls inside share one stop for the Tab key, at first on `preferred`. The arrow keys move among them. */
export function group(element, preferred = "[aria-current]") {
  const items = [...element.querySelectorAll("a[href], button, [role=button]")];
  let stop = items.find((item) => item.matches(preferred)) ?? items[0];
  for (const item of items) item.tabIndex = item === stop ? 0 : -1;
  element.addEventListener("focusin", ({ target }) => {
    if (!items.includes(target)) return;
    stop.tabIndex = -1;
    (stop = target).tabIndex = 0;
  });
  element.addEventListener("keydown", (event) => {
    if (event.target !== stop || event.altKey || !STEPS[event.key]) return;
    const shown = items.filter((item) => !item.closest("[hidden]"));
    const next = shown[shown.indexOf(stop) + STEPS[event.key]];
    if (!next) return;
    event.preventDefault();
    next.focus();
  });
  return element;
}

/** A "+" beside a choice, which adds it to those that are chosen. */
export const alsoLink = (href, name, key) =>
  h("a.also", { href, title: `Also show ${name}`, "aria-label": `Also show ${name}`, "data-key": key }, "+");

/** Links of which one or more are current. Each option is {text, href, current, title}, and may have `also`: [href, name]. */
export function tabs(name, options) {
  return group(h("nav.tabs", { "aria-label": name }, options.map(({ text, href, current, title, also }, place) => [
    h("a", { href, title, "aria-current": current && "true", "data-key": `${name}-${place}` }, text),
    also && alsoLink(...also, `${name}-${place}`),
  ])));
}

/** A menu of [value, text] that sets one parameter of the address. */
export function menu(label, parameter, options) {
  const chosen = current().get(parameter) ?? "";
  const all = options.some(([value]) => value === chosen) ? options : [...options, [chosen, chosen]];
  const choose = ({ target }) => go(link("refined", { [parameter]: target.value || null }));
  return h("label.menu", {}, label, h("select", { onchange: choose, "data-key": parameter },
    all.map(([value, text]) => h("option", { value, selected: value === chosen && "" }, text))));
}

const DIRECTIONS = { date: ["oldest first", "newest first"], number: ["lowest first", "highest first"], text: ["A to Z", "Z to A"] };

/** A menu's options for sorting by these fields. */
export const orders = (fields) => fields.flatMap(({ name, kind }) =>
  DIRECTIONS[kind].map((direction, place) => [`${place ? "-" : ""}${name}`, `${name}, ${direction}`]));

/** Shown only while it has the focus. */
export function skipLink(text, selector) {
  return h("button.skip", { type: "button", onclick: () => document.querySelector(selector)?.focus() }, text);
}

export function backLink(href = current().has("from") && `./?${current().get("from")}`) {
  return href && h("a.back", { href }, "Back to the results");
}

/** A button that shows and hides `part`. `onOpen` runs each time that it is shown. With a `key`, it stays open in later drawings. */
export function disclosure(text, part, { key, onOpen } = {}) {
  function show(isOpen) {
    part.hidden = !isOpen;
    button.setAttribute("aria-expanded", isOpen);
    if (isOpen) onOpen?.();
  }
  function toggle() {
    if (key) remember(key, part.hidden);
    show(part.hidden);
  }
  const button = h("button", { type: "button", "data-key": key, onclick: toggle }, text);
  show(Boolean(key && recall(key)));
  return button;
}
