// The search box at the top of every view. It completes, and on most views searches, while the visitor types.

import { current, currentPath, go } from "../shared/addresses.js";
import { get } from "../shared/api.js";
import { offerCompletions } from "../shared/completion.js";
import { h } from "../shared/dom.js";
import { link } from "../shared/links.js";

const PAUSE = 120; // milliseconds without a key, before a search
const OWN_QUERY = ["compare", "concordance"]; // views that take the box's query themselves, on Enter
const COMPLETIONS = 6;

// The plain words at the end of the query, or else its last word, as in +word.
const ENDINGS = [/(?<![^\s("])(?!(?:AND|OR|NOT) )[\p{L}\p{N}](?:(?! (?:AND|OR|NOT) | [-+])[^"()#*:^~=]){1,80}$/u, /(?<![#\p{L}\p{M}\p{N}])[\p{L}\p{M}\p{N}]{2,50}$/u];

/** The filters under which the next query will be searched. */
const nextFilters = () => new URL(link(OWN_QUERY.includes(currentPath()) ? "requeried" : "query"), location).searchParams.getAll("filter");

/** A completion that could be read as syntax, as some headlines can, comes in quotes. */
async function complete(typed, signal) {
  const ending = ENDINGS.map((pattern) => pattern.exec(typed)).find(Boolean);
  if (!ending) return [];
  const { words, queries } = await get("api/complete", { prefix: ending[0], k: COMPLETIONS, filter: nextFilters() }, signal);
  const before = typed.slice(0, ending.index);
  return words.map((word, place) => {
    const known = word.toLowerCase().startsWith(ending[0].toLowerCase()) ? ending[0].length : 0;
    const value = (queries[place] === word ? before : before.replace(/"$/, "")) + queries[place];
    return { value, content: [before, word.slice(0, known), h("b", {}, word.slice(known))] };
  });
}

export function searchBox(box) {
  let pending = new AbortController();
  let suggestions = [];
  offerCompletions(box, async (typed, signal) => (suggestions = await complete(typed, signal)));

  function restart() {
    pending.abort();
    box.form.removeAttribute("aria-busy");
    return (pending = new AbortController()).signal;
  }

  /** Search for the query with its last word finished. All that is typed before Enter is one step in the history. */
  async function search(isTyping, signal) {
    const typed = box.value;
    const { query } = await get("api/finish", { q: typed, filter: nextFilters() }, signal).catch(() => ({ query: typed }));
    if (signal.aborted) return;
    const isSuggested = !isTyping && /\s/.test(typed) && suggestions.some(({ value }) => value === typed);
    const href = link(isSuggested ? "suggested" : "query", { q: query.trim(), typed: isTyping ? typed : null });
    go(href, { replace: current().has("typed"), isTyping });
  }

  function searchSoon({ isComposing }) {
    const signal = restart();
    if (isComposing || OWN_QUERY.includes(currentPath())) return;
    setTimeout(() => signal.aborted || search(true, signal), PAUSE);
  }

  box.addEventListener("input", searchSoon);
  box.addEventListener("compositionend", () => searchSoon({}));
  for (const event of ["go", "popstate"]) addEventListener(event, restart);

  box.form.addEventListener("submit", (event) => {
    event.preventDefault();
    if (OWN_QUERY.includes(currentPath())) return go(link("requeried", { q: box.value.trim() }));
    search(false, restart());
    box.form.setAttribute("aria-busy", "true");
  });

  addEventListener("keydown", (event) => {
    if (event.key === "/" && !event.target.matches("input, select")) {
      event.preventDefault();
      box.focus();
      box.select();
    }
  });
}
