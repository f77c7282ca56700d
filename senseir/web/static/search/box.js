// The search box at the top of every view. It completes, and on most views searches, while the visitor types.

import { changed, current, currentPath, go, searchFor } from "../shared/addresses.js";
import { get } from "../shared/api.js";
import { offerCompletions } from "../shared/completion.js";
import { h } from "../shared/dom.js";

const PAUSE = 120; // milliseconds without a key, before a search
const OWN_QUERY = ["compare", "concordance"]; // views that take the box's query themselves, on Enter
const COMPLETIONS = 6;

// The plain words at the end of the query, or else its last word, as in +word.
const ENDINGS = [/(?<![^\s("])(?!(?:AND|OR|NOT) )[\p{L}\p{N}](?:(?! (?:AND|OR|NOT) | [-+])[^"()#*:^~=]){1,80}$/u, /(?<![#\p{L}\p{M}\p{N}])[\p{L}\p{M}\p{N}]{2,50}$/u];

async function complete(typed, signal) {
  const ending = ENDINGS.map((pattern) => pattern.exec(typed)).find(Boolean);
  if (!ending) return [];
  const { words } = await get("api/complete", { prefix: ending[0], k: COMPLETIONS }, signal);
  const before = typed.slice(0, ending.index);
  return words.map((word) => {
    const known = word.toLowerCase().startsWith(ending[0].toLowerCase()) ? ending[0].length : 0;
    return { value: before + word, content: [before, word.slice(0, known), h("b", {}, word.slice(known))] };
  });
}

export function searchBox(box) {
  let waiting;
  offerCompletions(box, complete);

  // All that is typed before Enter is one step in the history.
  const isUnfinished = () => currentPath() === "./" && current().has("as_you_type");

  function searchSoon({ isComposing }) {
    clearTimeout(waiting);
    if (isComposing || OWN_QUERY.includes(currentPath())) return;
    waiting = setTimeout(() => go(searchFor({ q: box.value, as_you_type: 1 }), { replace: isUnfinished(), isTyping: true }), PAUSE);
  }

  box.addEventListener("input", searchSoon);
  box.addEventListener("compositionend", () => searchSoon({}));
  for (const event of ["go", "popstate"]) addEventListener(event, () => clearTimeout(waiting));

  box.form.addEventListener("submit", (event) => {
    event.preventDefault();
    const [q, path] = [box.value.trim(), currentPath()];
    if (path === "concordance") go(changed({ q, page: null }));
    else go(searchFor({ q }, OWN_QUERY.includes(path) ? path : "./"), { replace: isUnfinished() });
  });

  addEventListener("keydown", (event) => {
    if (event.key === "/" && !event.target.matches("input, select")) {
      event.preventDefault();
      box.focus();
      box.select();
    }
  });
}
