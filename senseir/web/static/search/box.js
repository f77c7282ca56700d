// The search box at the top of every view.

import { currentPath, go, searchFor } from "../shared/addresses.js";
import { get } from "../shared/api.js";
import { offerCompletions } from "../shared/completion.js";
import { h } from "../shared/dom.js";

const LAST_WORD = /(?<![#\p{L}\p{M}\p{N}])[\p{L}\p{M}\p{N}]{2,50}$/u;

async function complete(typed, signal) {
  const match = LAST_WORD.exec(typed);
  if (!match) return [];
  const { words } = await get("api/complete", { prefix: match[0] }, signal);
  const before = typed.slice(0, match.index);
  return words.map((word) => ({ value: before + word, content: [before, h("b", {}, word)] }));
}

export function searchBox(box) {
  offerCompletions(box, complete);

  box.form.addEventListener("submit", (event) => {
    event.preventDefault();
    go(searchFor({ q: box.value.trim() }, currentPath() === "compare" ? "compare" : "./"));
  });

  addEventListener("keydown", (event) => {
    if (event.key === "/" && !event.target.matches("input, select")) {
      event.preventDefault();
      box.focus();
      box.select();
    }
  });
}
