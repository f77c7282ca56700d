// The word ranking beside the combined one.

import { changed, current, get } from "./addresses.js";
import { revealChoice, senseRow } from "./choices.js";
import { h } from "./dom.js";
import { activeFilters } from "./filters.js";
import { hitItem } from "./hits.js";
import { remarks } from "./search.js";

const SHOWN = 10;
const DEPTH = 100; // how far down a result is looked for in the other ranking

function column(heading, about, own, other, describe, context) {
  const places = new Map(other.hits.map(({ id }, place) => [id, place + 1]));
  return h("section", { "aria-label": heading }, h("h2", {}, heading), h("p.quiet", {}, about),
    h("ol.hits", {}, own.hits.slice(0, SHOWN).map((hit, place) => {
      const there = places.get(hit.id) ?? Infinity;
      const move = there === place + 1 ? null : describe(there > place + 1, there > DEPTH ? `below ${DEPTH}` : there);
      return hitItem(hit, { ...context, aside: [h("span.rank", {}, place + 1), move] });
    })));
}

export async function compareView({ signal }) {
  const search = { q: current().get("q") ?? "", filter: current().getAll("filter") };
  const [choices, words, combined] = await Promise.all([
    get("api/choices", { ...search, word: current().get("word") }, signal),
    ...["word", "combined"].map((mode) => get("api/search", { ...search, mode, k: DEPTH, explain: true }, signal)),
  ]);
  const context = { q: search.q, word: choices.word };
  const moved = (rises, text) => h(`span.move${rises ? ".up" : ".down"}`, {}, `${rises ? "↑" : "↓"} ${text}`);
  const isSame = words.hits.slice(0, SHOWN).every(({ id }, place) => id === combined.hits[place]?.id);
  return {
    title: `${search.q} compared`,
    shown: revealChoice,
    content: [
      senseRow(choices, combined),
      h("header.bar.tools", {}, h("h1.total", {}, "What senses change"), activeFilters(),
        h("span.links", {}, h("a", { href: changed({}, "./") }, "Back to the results"))),
      remarks(combined),
      isSame && words.hits.length > 0 &&
        h("p.note", {}, "The two rankings agree. Senses change the order when a query's words give a clue to each other."),
      h("div.compared", {},
        column("Words alone", "Every use of a word counts the same.", words, combined,
          (isLower, rank) => moved(!isLower, rank > 0 ? `to ${rank}` : rank), context),
        column("Words and senses", "A use counts more when its sense fits the query.", combined, words,
          (isLower, rank) => moved(isLower, `from ${rank}`), context)),
    ],
  };
}
