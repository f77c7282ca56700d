// The ranking of the plain words beside the one that the visitor has just seen.

import { get } from "../shared/api.js";
import { backLink } from "../shared/controls.js";
import { h } from "../shared/dom.js";
import { link } from "../shared/links.js";
import { remarks } from "./advice.js";
import { getChoices, revealChoice, senseRow } from "./choices.js";
import { activeFilters } from "./filters.js";
import { hitItem } from "./hits.js";
import { DEFAULT_MODE, HIT_DETAILS, MODES, matching, ranking } from "./settings.js";

const SHOWN = 10;
const DEPTH = 100; // how far down a result is looked for in the other ranking

/** `describe` says where a hit stands in the other ranking, given whether that is lower, and its rank there. */
function column(heading, about, own, other, choices, describe) {
  const ranks = new Map(other.hits.map(({ id }, place) => [id, place + 1]));
  return h("section", { "aria-label": heading }, h("h2", {}, heading), h("p.quiet", {}, h("b", {}, h("bdi", {}, own.query)), h("br"), about),
    h("ol.hits", {}, own.hits.slice(0, SHOWN).map((hit, place) => {
      const there = ranks.get(hit.id);
      const move = there !== place + 1 && describe(!(there < place + 1), there ?? (other.matching.includes(hit.id) ? `below ${DEPTH}` : null));
      return hitItem(hit, { q: own.corrected ?? own.query }, choices, [h("span.rank", {}, place + 1), move]);
    })));
}

/** Each ranking comes with `matching`: those of the other's shown hits that it has at any depth. */
async function getRankings(searches, signal) {
  const found = await Promise.all(searches.map((search) => get("api/search", { ...search, ...HIT_DETAILS, k: DEPTH }, signal)));
  return Promise.all(searches.map(async ({ rerank, ...search }, place) => {
    const id = found[1 - place].hits.slice(0, SHOWN).map((hit) => hit.id);
    return { ...found[place], matching: (await get("api/matches", { ...search, id }, signal)).ids };
  }));
}

export async function compareView({ signal }) {
  const { sort, unit, ...search } = matching();
  const choices = await getChoices(search, signal);
  const plain = { ...search, q: choices.plain, mode: "word", rerank: false };
  const isPlainAlready = search.mode === "word" && !choices.pins.length;
  const chosen = { ...(await ranking({ ...search, sort: null }, choices)), ...(isPlainAlready && { mode: DEFAULT_MODE }) };
  const [words, senses] = await getRankings([plain, chosen], signal);
  const moved = (rises, text) => h(`span.move${rises ? ".up" : ".down"}`, {}, `${rises ? "↑" : "↓"} ${text}`);
  const isSame = words.hits.slice(0, SHOWN).every(({ id }, place) => id === senses.hits[place]?.id);
  return {
    title: `${chosen.q} compared`,
    shown: revealChoice,
    content: [
      backLink(link("uncompared")),
      senseRow(choices, senses),
      h("header.bar.tools", {}, h("h1.total", {}, "Two rankings compared")),
      activeFilters(),
      remarks(senses, choices),
      (sort || unit === "passage") && h("p.note", {}, "Both rankings list documents, best first. ",
        sort ? `Your sort by ${sort.replace(/^-/, "")} is left aside here.` : "Your list of passages is left aside here."),
      isSame && words.hits.length > 0 && h("p.note", {}, "The two rankings agree on their first results."),
      h("div.compared", {},
        column("Plain words", "Every use of a word counts the same", words, senses, { ...choices, pins: [] },
          (isLower, rank) => moved(!isLower, rank === null ? "left out" : rank > 0 ? `to ${rank}` : rank)),
        column(isPlainAlready ? "The default ranking" : sort ? "Your search, best first" : "Your search", MODES[chosen.mode][1], senses, words, choices,
          (isLower, rank) => moved(isLower, rank === null ? "new" : `from ${rank}`))),
    ],
  };
}
