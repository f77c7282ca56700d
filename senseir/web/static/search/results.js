// The results of a query.

import { address, go } from "../shared/addresses.js";
import { get } from "../shared/api.js";
import { backLink, group, menu, orders, skipLink, tabs } from "../shared/controls.js";
import { h, later } from "../shared/dom.js";
import { counted, number } from "../shared/format.js";
import { link } from "../shared/links.js";
import { paged, pager } from "../shared/paging.js";
import { noHits, remarks, weakness } from "./advice.js";
import { getChoices, revealChoice, senseRow } from "./choices.js";
import { activeFilters, filterPanel } from "./filters.js";
import { hitItem } from "./hits.js";
import { DEFAULT_MODE, HIT_DETAILS, MODES, asTyped, matching, ranking } from "./settings.js";

const PAGE = 10;
const LAST_PAGE = 1000;
const EXPORTED = 1000;

function toggle(text, title, isOn, changes) {
  const change = ({ target }) => go(link("refined", changes(target.checked)));
  return h("label", { title }, h("input", { type: "checkbox", checked: isOn && "", onchange: change, "data-key": text }), text);
}

function toolbar(search, results, choices, signal) {
  const hasWords = Boolean(search.q.trim()) && !search.like.length;
  const isOpen = choices.senses.some(({ count }) => count) && !choices.pins.length && !search.sort;
  const byPassage = search.unit === "passage";
  const hasLongTexts = search.sort === null && results.hits.some(({ passage }) => passage?.start > 0);
  return h("header.bar.tools", {},
    h("h2.total", {}, results.count),
    hasWords && tabs("Rank by", Object.entries(MODES).map(([mode, [text, title]]) =>
      ({ text, title, href: link("refined", { mode: mode === DEFAULT_MODE ? null : mode }), current: mode === search.mode }))),
    !search.like.length && later(h("span"), get("api/fields", {}, signal).then(({ fields }) =>
      menu("Sort", "sort", [["", hasWords ? "Best first" : "As indexed"], ...orders(fields)]))),
    isOpen && toggle("Mix senses", "When the query leaves its sense open, the first results cover several",
      search.diversify, (isOn) => ({ diversify: Number(isOn) })),
    (byPassage || hasLongTexts) && toggle("Passages", "List passages, of which one document may have several",
      byPassage, (isOn) => ({ unit: isOn ? "passage" : null })),
    results.total > 0 && group(h("span.links", {},
      hasWords && h("a", { href: link("concordance", { q: choices.query }) }, "Concordance"),
      hasWords && h("a", { href: link("compared"), "aria-label": "Compare rankings" }, "Compare"),
      h("a", {
        href: address("api/search.csv", { ...search, k: EXPORTED }), download: "",
        title: results.total > EXPORTED ? `The first ${number(EXPORTED)} results, as CSV` : "As CSV",
      }, results.total > EXPORTED ? `Export ${number(EXPORTED)}` : "Export"))));
}

async function heading({ q, like }, signal) {
  if (!like.length) return h("h1.unseen", {}, q ? `Results for ${q}` : "All documents");
  const models = await Promise.all(like.map((id) => get("api/document", { id, length: 1 }, signal)));
  return [backLink(), h("h1", {}, "More like ", models.map(({ id, title }, place) =>
    [place > 0 && ", ", h("a", { href: link("document", { id }) }, title || id)]))];
}

/** `total` is the length of the list, and `count` says it in words. */
async function getPage(search, offset, signal) {
  const [found, matches] = await Promise.all([
    get("api/search", { ...search, ...HIT_DETAILS, k: PAGE, offset }, signal),
    search.unit === "passage" && get("api/matches", search, signal),
  ]);
  if (!matches) return { ...found, count: counted(found.total, "result") };
  return { ...found, total: matches.passages, count: `${counted(matches.passages, "passage")} in ${counted(found.total, "document")}` };
}

export async function resultsView({ info, signal }) {
  const matches = matching();
  const choosing = getChoices(matches, signal);
  const search = await ranking(matches, choosing);
  const [results, choices, title] = await Promise.all([
    paged(PAGE, (offset) => getPage({ ...search, ...asTyped() }, offset, signal), LAST_PAGE),
    choosing,
    heading(search, signal),
  ]);
  return {
    title: search.q || (search.like.length ? "More like this" : "All documents"),
    status: results.count,
    shown: revealChoice,
    content: [
      results.hits.length > 0 && skipLink("Skip to the results", ".hit a"),
      title,
      senseRow(choices, results),
      toolbar(search, results, choices, signal),
      h("div.results", {},
        h("div.listing", { "data-key": "listing" },
          activeFilters(),
          results.hits.length ? remarks(results, choices) : noHits(matches, results, choices, signal),
          !asTyped().q && weakness(matches, results, info),
          h("ol.hits", { id: "hits" }, results.hits.map((hit) => hitItem(hit, { ...asTyped(), q: results.corrected ?? results.query }, choices))),
          pager(results, "hits"),
          results.total > PAGE * LAST_PAGE && h("p.note.limit", {},
            `The pages end after the first ${number(PAGE * LAST_PAGE)} results. A filter or another order reaches the rest.`)),
        filterPanel(matches, results.count, signal, { isAside: true })),
    ],
  };
}
