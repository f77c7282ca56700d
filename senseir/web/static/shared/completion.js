// Completing what is typed in a box, as an ARIA combobox.

import { fill, h } from "./dom.js";

/** `complete(typed, signal)` gives [{value, content}]. Choosing one puts its value in the box and submits the form. */
export function offerCompletions(box, complete) {
  const list = h("ul.completions", { id: `${box.id}-completions`, role: "listbox", "aria-label": "Completions", tabindex: -1, hidden: "" });
  const attributes = {
    role: "combobox", "aria-autocomplete": "list", "aria-expanded": false, "aria-controls": list.id,
    autocomplete: "off", autocapitalize: "off", spellcheck: false,
  };
  for (const [name, value] of Object.entries(attributes)) box.setAttribute(name, value);
  box.after(list);
  let asking = new AbortController();
  let typed = "";
  let chosen = -1;

  function choose(place) {
    chosen = place;
    [...list.children].forEach((option, own) => option.setAttribute("aria-selected", own === place));
    box.setAttribute("aria-activedescendant", list.children[place]?.id ?? "");
    list.children[place]?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  function offer(options) {
    fill(list, options).hidden = !options.length;
    box.setAttribute("aria-expanded", options.length > 0);
    choose(-1);
  }

  function close() {
    asking.abort();
    offer([]);
  }

  function accept(event) {
    event.preventDefault(); // the box keeps the focus
    box.value = event.currentTarget.dataset.value;
    box.form.requestSubmit();
  }

  async function open() {
    asking.abort();
    typed = box.value;
    const { signal } = (asking = new AbortController());
    // Submitting reports any fault of the server; here it would only interrupt the typing.
    const options = await complete(typed, signal).catch(() => []);
    if (signal.aborted) return;
    offer(options.map(({ value, content }, place) =>
      h("li", { id: `${list.id}-${place}`, role: "option", dir: "auto", "data-value": value, onmousedown: accept }, content)));
  }

  box.addEventListener("keydown", (event) => {
    if (list.hidden || event.isComposing) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      event.preventDefault();
      const places = list.children.length + 1; // one is what was typed
      choose(((chosen + 1 + step + places) % places) - 1);
      box.value = list.children[chosen]?.dataset.value ?? typed;
    } else if (event.key === "Escape") {
      box.value = typed;
      close();
    }
  });
  box.addEventListener("input", open);
  box.addEventListener("blur", close);
  box.form.addEventListener("submit", close, { capture: true });
  return open;
}
