// Tabs, pages and other controls that several views have.

import { changed, current, go } from "./addresses.js";
import { h } from "./dom.js";
import { number } from "./format.js";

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

/** Links of which one is current. Each option is {text, href, current, title}. */
export function tabs(name, options) {
  return group(h("nav.tabs", { "aria-label": name }, options.map(({ text, href, current, title }, place) =>
    h("a", { href, title, "aria-current": current && "true", "data-key": `${name}-${place}` }, text))));
}

/** A menu of [value, text] that sets one parameter of the address. */
export function menu(label, parameter, options) {
  const chosen = current().get(parameter) ?? "";
  const all = options.some(([value]) => value === chosen) ? options : [...options, [chosen, chosen]];
  const choose = ({ target }) => go(changed({ [parameter]: target.value || null, page: null }));
  return h("label.menu", {}, label, h("select", { onchange: choose, "data-key": parameter },
    all.map(([value, text]) => h("option", { value, selected: value === chosen && "" }, text))));
}

const DIRECTIONS = { date: ["oldest first", "newest first"], number: ["lowest first", "highest first"], text: ["A to Z", "Z to A"] };

/** A menu's options for sorting by these fields. */
export const orders = (fields) => fields.flatMap(({ name, kind }) =>
  DIRECTIONS[kind].map((direction, place) => [`${place ? "-" : ""}${name}`, `${name}, ${direction}`]));

/** Links to the pages of the list with this id: the first, the last, and those near the present one. */
export function pager({ page, last }, list) {
  if (last <= 1) return null;
  const link = (to, text, attributes) =>
    h("a", { href: changed({ page: to > 1 ? to : null }), "data-key": `page-${text}`, "data-list": list, ...attributes }, text);
  const middle = Math.max(Math.min(page, last - 3), 4);
  const shown = [...new Set([1, middle - 2, middle - 1, middle, middle + 1, middle + 2, last])].filter((own) => own <= last);
  return group(h("nav.pager", { "aria-label": "Pages", "data-key": "pager" },
    page > 1 ? link(page - 1, "Previous", { class: "button" }) : h("span"),
    h("span.numbers", {}, shown.map((own, place) => [
      own > shown[place - 1] + 1 && h("span.quiet", {}, "…"),
      link(own, number(own), { "aria-label": `Page ${own}`, "aria-current": own === page && "page" }),
    ])),
    page < last ? link(page + 1, "Next", { class: "button", rel: "next" }) : h("span")), "[rel=next]");
}

/** Shown only while it has the focus. */
export function skipLink(text, selector) {
  return h("button.skip", { type: "button", onclick: () => document.querySelector(selector)?.focus() }, text);
}

export function backLink(href = current().has("from") && `./?${current().get("from")}`) {
  return href && h("a.back", { href }, "Back to the results");
}

/** A button that shows and hides `part`. `onOpen` runs each time that it is shown. */
export function disclosure(text, part, onOpen) {
  part.hidden = true;
  function toggle({ currentTarget }) {
    currentTarget.setAttribute("aria-expanded", !part.toggleAttribute("hidden"));
    if (!part.hidden) onOpen?.();
  }
  return h("button", { type: "button", "aria-expanded": "false", onclick: toggle }, text);
}
