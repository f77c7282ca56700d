// Making elements. Strings only ever become text nodes or attribute values, never markup.

const CONTROLS = /(?![\t\n\r])\p{Cc}/gu; // a font would draw each as a box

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
  for (const child of children.flat(Infinity)) {
    if (child || child === 0) element.append(typeof child === "string" ? child.replace(CONTROLS, " ") : child);
  }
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

export const problem = (error) => h("p.problem", { role: "alert" }, error.message);

const pending = new Set();

/** Return the element now, and fill it when the promise settles. */
export function later(element, promise) {
  element.setAttribute("aria-busy", "true");
  const done = promise
    .catch((error) => error.name !== "AbortError" && problem(error))
    .then((children) => {
      fill(element, children).removeAttribute("aria-busy");
      pending.delete(done);
    });
  pending.add(done);
  return element;
}

export async function laterDone() {
  while (pending.size) await Promise.all(pending);
}
