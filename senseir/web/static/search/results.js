// The results of a query.

import { address, cameFrom, changed, go, paged } from "../shared/addresses.js";
import { get } from "../shared/api.js";
import { backLink, group, menu, orders, pager, skipLink, tabs } from "../shared/controls.js";
import { h, later } from "../shared/dom.js";
import { counted, number } from "../shared/format.js";
import { noHits, remarks } from "./advice.js";
import { getChoices, revealChoice, senseRow } from "./choices.js";
import { activeFilters, dropUnreadableFilters, filterPanel } from "./filters.js";
import { hitItem } from "./hits.js";
import { DEFAULT_MODE, HIT_DETAILS, MODES, matching, ranking } from "./settings.js";

const PAGE = 10;
const LAST_PAGE = 1000;
const EXPORTED = 1000;

function toggle(text, title, isOn, changes) {
  const change = ({ target }) => go(changed({ ...changes(target.checked), page: null }));
  return h("label", { title }, h("input", { type: "checkbox", checked: isOn && "", onchange: change, "data-key": text }), text);
}

function toolbar(search, results, choices, signal) {
  const hasWords = Boolean(search.q.trim()) && !search.like.length;
  const isOpen = choices.senses.some(({ count }) => count) && !choices.pins.length && !search.sort;
  const byPassage = search.unit === "passage";
  const hasLongTexts = results.hits.some(({ passage }) => passage?.start > 0);
  return h("header.bar.tools", {},
    h("h2.total", {}, counted(results.matches, byPassage ? "document" : "result")),
    hasWords && tabs("Rank by", Object.entries(MODES).map(([mode, [text, title]]) =>
      ({ text, title, href: changed({ mode: mode === DEFAULT_MODE ? null : mode, page: null }), current: mode === search.mode }))),
    later(h("span"), get("api/fields", {}, signal).then(({ fields }) =>
      menu("Sort", "sort", [["", hasWords || search.like.length ? "Best first" : "As indexed"], ...orders(fields)]))),
    isOpen && toggle("Mix senses", "When the query leaves its sense open, the first results cover several",
      search.diversify, (isOn) => ({ diversify: Number(isOn) })),
    (byPassage || hasLongTexts) && toggle("Passages", "List passages, of which one document may have several",
      byPassage, (isOn) => ({ unit: isOn ? "passage" : null })),
    results.total > 0 && group(h("span.links", {},
      hasWords && h("a", { href: address("concordance", { q: results.corrected ?? search.q, filter: search.filter, from: cameFrom() }) }, "Concordance"),
      hasWords && h("a", { href: changed({}, "compare"), "aria-label": "Compare rankings" }, "Compare"),
      h("a", {
        href: address("api/search.csv", { ...search, k: EXPORTED }), download: "",
        title: results.total > EXPORTED ? `The first ${number(EXPORTED)} results, as CSV` : "As CSV",
      }, results.total > EXPORTED ? `Export ${number(EXPORTED)}` : "Export"))));
}

async function heading({ q, like }, signal) {
  if (!like.length) return h("h1.unseen", {}, q ? `Results for ${q}` : "All documents");
  const models = await Promise.all(like.map((id) => get("api/document", { id, length: 1 }, signal)));
  return [backLink(), h("h1", {}, "More like ", models.map(({ id, title }, place) =>
    [place > 0 && ", ", h("a", { href: address("document", { id, from: cameFrom() }) }, title || id)]))];
}

/** The server counts documents, and there may be more passages. One hit beyond the page shows whether they go on. */
async function getPage(search, offset, signal) {
  const found = await get("api/search", { ...search, ...HIT_DETAILS, k: PAGE + (search.unit === "passage"), offset }, signal);
  const total = Math.max(found.total, found.hits.length && offset + found.hits.length);
  return { ...found, hits: found.hits.slice(0, PAGE), matches: found.total, total };
}

export async function resultsView({ signal }) {
  const refused = await dropUnreadableFilters(signal);
  const matches = matching();
  const choosing = getChoices(matches, signal);
  const search = await ranking(choosing);
  const [results, choices, title] = await Promise.all([
    paged(PAGE, (offset) => getPage(search, offset, signal), LAST_PAGE),
    choosing,
    heading(search, signal),
  ]);
  return {
    title: search.q || (search.like.length ? "More like this" : "All documents"),
    status: counted(results.matches, "result"),
    shown: revealChoice,
    content: [
      results.hits.length > 0 && skipLink("Skip to the results", ".hit a"),
      title,
      senseRow(choices, results),
      toolbar(search, results, choices, signal),
      h("div.results", {},
        h("div.listing", { "data-key": "listing" },
          activeFilters(),
          results.hits.length ? remarks(results) : noHits(matches, results, choices, signal),
          h("ol.hits", { id: "hits" }, results.hits.map((hit) => hitItem(hit, results.corrected ?? search.q, choices))),
          pager(results, "hits")),
        filterPanel(matches, refused, signal)),
    ],
  };
}
