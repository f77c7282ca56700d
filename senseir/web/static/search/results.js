// The results of a query.

import { address, cameFrom, changed, go, paged } from "../shared/addresses.js";
import { get } from "../shared/api.js";
import { backLink, group, pager, skipLink, tabs } from "../shared/controls.js";
import { h } from "../shared/dom.js";
import { counted, number } from "../shared/format.js";
import { noHits, remarks } from "./advice.js";
import { getChoices, revealChoice, senseRow } from "./choices.js";
import { activeFilters, filterPanel, withReadableFilters } from "./filters.js";
import { hitItem } from "./hits.js";
import { DEFAULT_MODE, HIT_DETAILS, MODES, matching, ranking } from "./settings.js";

const PAGE = 10;
const LAST_PAGE = 1000;
const EXPORTED = 1000;

function toolbar(search, results, choices) {
  const isRanked = !search.like.length;
  const isOpen = choices.senses.length > 0 && !choices.senses.some(({ pinned }) => pinned);
  const mix = ({ target }) => go(changed({ diversify: Number(target.checked), page: null }));
  return h("header.bar.tools", {},
    h("h2.total", {}, counted(results.total, "result")),
    isRanked && tabs("Rank by", Object.entries(MODES).map(([mode, [text, title]]) =>
      ({ text, title, href: changed({ mode: mode === DEFAULT_MODE ? null : mode, page: null }), current: mode === search.mode }))),
    isOpen && h("label", { title: "When the query leaves its sense open, the first results cover several" },
      h("input", { type: "checkbox", checked: search.diversify && "", onchange: mix, "data-key": "mix" }), "Mix senses"),
    results.total > 0 && group(h("span.links", {},
      isRanked && h("a", { href: changed({}, "compare") }, "Compare rankings"),
      h("a", { href: address("api/search.csv", { ...search, k: EXPORTED }), download: "" },
        results.total > EXPORTED ? `Export first ${number(EXPORTED)}` : "Export CSV"))));
}

async function heading({ q, like }, signal) {
  if (!like.length) return h("h1.unseen", {}, `Results for ${q}`);
  const models = await Promise.all(like.map((id) => get("api/document", { id, length: 1 }, signal)));
  return [backLink(), h("h1", {}, "More like ", models.map(({ id, title }, place) =>
    [place > 0 && ", ", h("a", { href: address("document", { id, from: cameFrom() }) }, title || id)]))];
}

export async function resultsView({ signal }) {
  const { filter, refused } = await withReadableFilters(signal);
  const [matches, search] = [{ ...matching(), filter }, { ...ranking(), filter }];
  const [results, choices, title] = await Promise.all([
    paged(PAGE, (offset) => get("api/search", { ...search, ...HIT_DETAILS, k: PAGE, offset }, signal), LAST_PAGE),
    getChoices(matches, signal),
    heading(search, signal),
  ]);
  return {
    title: search.q || "More like this",
    status: counted(results.total, "result"),
    shown: revealChoice,
    content: [
      results.hits.length > 0 && skipLink("Skip to the results", ".hit a"),
      title,
      senseRow(choices, results),
      toolbar(search, results, choices),
      h("div.results", {},
        h("div.listing", { "data-key": "listing" },
          activeFilters(),
          results.hits.length ? remarks(results) : noHits(matches, results, choices, signal),
          h("ol.hits", { id: "hits" }, results.hits.map((hit) => hitItem(hit, search.q, choices))),
          pager(results, "hits")),
        filterPanel(matches, refused, signal)),
    ],
  };
}
