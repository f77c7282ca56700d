// Making elements. Strings only ever become text nodes or attribute values, never markup.

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === null || value === undefined || value === false) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else element.setAttribute(name, value);
  }
  return fill(element, children);
}

/** Replace an element's children. Lists are flattened, and false, null and undefined are left out. */
export function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) if (child || child === 0) element.append(child);
  return element;
}

/** h("a.card.wide", {href}, "text"). An attribute on... is a listener, and --name is a CSS variable. */
export function h(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  return filled(document.createElement(tag), { class: classes.join(" ") || null, ...attributes }, children);
}

export function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** Cut a text at ordered [start, end, ...] spans. The server counts code points, where strings count UTF-16. */
export function marked(text, spans, wrap = (piece) => h("mark", {}, piece)) {
  const characters = Array.from(text);
  const pieces = [];
  let at = 0;
  for (const span of spans) {
    const [start, end] = span;
    if (start < at) continue;
    pieces.push(characters.slice(at, start).join(""), wrap(characters.slice(start, end).join(""), span));
    at = end;
  }
  return [...pieces, characters.slice(at).join("")];
}

export const number = (value) => value.toLocaleString("en");
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const percent = (share) => (share > 0 && share < 0.005 ? "<1%" : `${Math.round(share * 100)}%`);
export const asText = (value) =>
  Array.isArray(value) ? value.map(asText).join(", ") : typeof value === "string" ? value : JSON.stringify(value);

export const problem = (error) => h("p.problem", { role: "alert" }, error.message);

/** Return the element now, and fill it when the promise settles. */
export function later(element, promise) {
  element.setAttribute("aria-busy", "true");
  promise
    .catch((error) => error.name !== "AbortError" && problem(error))
    .then((children) => fill(element, children).removeAttribute("aria-busy"));
  return element;
}

/** Links of which one is current. Each option is {text, href, current, title}. */
export function tabs(name, options) {
  return h("nav.tabs", { "aria-label": name }, options.map(({ text, href, current, title }, place) =>
    h("a", { href, title, "aria-current": current && "true", "data-key": `${name}-${place}` }, text)));
}

/** `link` gives the address of a page by its number, from 1. */
export function pager(page, last, link, attributes = {}) {
  if (last <= 1 && page === 1) return null;
  return h("nav.pager", { "aria-label": "Pages" },
    page > 1 ? h("a.button", { href: link(Math.min(page - 1, last)), ...attributes.previous }, "Previous") : h("span"),
    h("span.quiet", {}, `Page ${number(page)} of ${number(last)}`),
    page < last ? h("a.button", { href: link(page + 1), ...attributes.next }, "Next") : h("span"));
}
