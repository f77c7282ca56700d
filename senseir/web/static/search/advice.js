// What the page says about a query: the engine's notes, and what to try when nothing matches.

import { get } from "../shared/api.js";
import { h, later } from "../shared/dom.js";
import { counted, percent } from "../shared/format.js";
import { link } from "../shared/links.js";

const MOST_ALTERNATIVES = 8;
const WEAK = 0.05; // a confidence

const noteList = ({ notes }) => notes.map((note) => h("p.note", {}, note));

export function remarks(results, choices) {
  const { query, corrected, suggestion } = results;
  const offer = (text, changes) => h("a", { href: link("refined", changes) }, h("bdi", {}, text));
  return [
    corrected
      ? h("p.suggestion", {}, "Showing results for ", offer(choices.query, { q: choices.query }), h("small", {}, "Search only for ", offer(query, { correct: 0 })))
      : suggestion && h("p.suggestion", {}, "Did you mean ", offer(suggestion, { q: suggestion, correct: null }), "?"),
    noteList({ notes: results.notes.filter((note) => !(corrected && / searched for/.test(note))) }), // the line above says that
  ];
}

/** Warn when even the best hits are unlikely to answer. A sorted list does not start with them. */
export function weakness({ sort, like }, { hits, page }, { fit }) {
  const best = Math.max(...hits.map(({ confidence }) => confidence));
  if (!hits.length || best >= WEAK || page > 1 || sort !== null || like.length) return null;
  return h("p.weak", {}, "These results may not answer your query. ",
    h("span.quiet", {}, `The best has a confidence of ${percent(best)}, `, fit ? "by the judged queries of this collection." : "by a scale learned on other collections."));
}

/** Looser searches, nearest first, as [text, changes to the address]. */
function alternatives({ q, filter, mode, like }, { suggestion }, choices) {
  const words = choices.plain.match(/(?<![\p{L}\p{M}\p{N}#^~-])[\p{L}\p{M}\p{N}]+/gu)?.filter((word) => !/^(AND|OR|NOT)$/.test(word)) ?? [];
  const starts = words.map((word) => (word.length > 4 ? `${Array.from(word).slice(0, Math.ceil(word.length * 0.6)).join("")}*` : word));
  const query = (text, other) => other && other !== q && [[text, " ", h("b", {}, other)], { q: other, plus: null }];
  return [
    query("Search for", suggestion),
    ...filter.map((own) => [["Remove the filter ", h("b", {}, own)], { filter: filter.filter((other) => other !== own) }]),
    filter.length > 1 && ["Remove all filters", { filter: [] }],
    query("Allow any sense:", choices.plain),
    words.join(" ") !== choices.plain && query("Search for any of the words", words.join(" ")),
    mode === "sense" && !like.length && ["Match words in any sense", { mode: null }],
    starts.join() !== words.join() && query("Search for words that start alike:", starts.join(" ")),
  ].filter(Boolean).slice(0, MOST_ALTERNATIVES);
}

/** Each alternative is tried first, and offered only if it finds something. */
export function noHits(search, results, choices, signal) {
  async function offer([text, changes]) {
    const { total } = await get("api/search", { ...search, ...changes, k: 0 }, signal);
    return total > 0 && h("li", {}, h("a", { href: link("refined", changes) }, text), h("span.count", {}, counted(total, "result")));
  }
  const offers = Promise.all(alternatives(search, results, choices).map(offer));
  return h("section.no-hits", {}, h("h2", {}, "Nothing matches"), noteList(results),
    later(h("ul"), offers.then((items) => [items, h("li", {}, h("a", { href: link("counted", { q: "" }) }, "Browse all documents"))])));
}
