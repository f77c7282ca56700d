// Completing the last word in the search box, as an ARIA combobox.

import { get } from "./addresses.js";
import { fill, h } from "./dom.js";

const LAST_WORD = /(?<![#\p{L}\p{M}\p{N}])[\p{L}\p{M}\p{N}]{2,50}$/u;

export function offerCompletions(box, list) {
  let asking = new AbortController();
  let typed = "";
  let chosen = -1;

  function choose(place) {
    chosen = place;
    [...list.children].forEach((option, own) => option.setAttribute("aria-selected", own === place));
    box.setAttribute("aria-activedescendant", list.children[place]?.id ?? "");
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
    box.value = event.currentTarget.textContent;
    box.form.requestSubmit();
  }

  box.addEventListener("input", async () => {
    asking.abort();
    typed = box.value;
    const match = LAST_WORD.exec(typed);
    if (!match) return close();
    const { signal } = (asking = new AbortController());
    // A search reports any fault of the server; here it would only interrupt the typing.
    const { words } = await get("api/complete", { prefix: match[0] }, signal).catch(() => ({ words: [] }));
    if (signal.aborted) return;
    offer(words.map((word, place) =>
      h("li", { id: `completion-${place}`, role: "option", dir: "auto", onmousedown: accept },
        typed.slice(0, match.index), h("b", {}, word))));
  });

  box.addEventListener("keydown", (event) => {
    if (list.hidden || event.isComposing) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      event.preventDefault();
      const places = list.children.length + 1; // one is what was typed
      choose(((chosen + 1 + step + places) % places) - 1);
      box.value = list.children[chosen]?.textContent ?? typed;
    } else if (event.key === "Escape") {
      box.value = typed;
      close();
    }
  });

  box.addEventListener("blur", close);
  box.form.addEventListener("submit", close);
}
