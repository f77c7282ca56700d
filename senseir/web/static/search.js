// The results of a query.

import { address, changed, current, get, go, wholeNumber } from "./addresses.js";
import { revealChoice, senseRow } from "./choices.js";
import { counted, h, number, pager, tabs } from "./dom.js";
import { activeFilters, filterPanel } from "./filters.js";
import { hitItem } from "./hits.js";

const PAGE = 10;
const LAST_PAGE = 1000;
const EXPORTED = 1000;
const MODES = [
  ["combined", "Combined", "Words, weighted by how well their senses agree"],
  ["word", "Words", "Words alone"],
  ["sense", "Senses", "Senses alone"],
  ["expanded", "Expanded", "Also related words and documents"],
];

/** The search that the address asks for. The engine diversifies only a query that gives no clue to its sense. */
function asked() {
  const state = current();
  const like = state.getAll("like");
  const mode = like.length ? "expanded" : (state.get("mode") ?? "combined");
  const diversify = state.has("diversify") ? state.get("diversify") !== "0" : mode !== "word";
  return { q: state.get("q") ?? "", filter: state.getAll("filter"), like, mode, diversify };
}

function toolbar(search, results, choices) {
  const isRanked = !search.like.length;
  const isOpen = choices.senses.length > 0 && !choices.senses.some(({ pinned }) => pinned);
  const mix = ({ target }) => go(changed({ diversify: Number(target.checked), page: null }));
  return h("header.bar.tools", {},
    h("h2.total", {}, counted(results.total, "result")),
    isRanked && tabs("Rank by", MODES.map(([mode, text, title]) =>
      ({ text, title, href: changed({ mode: mode === "combined" ? null : mode, page: null }), current: mode === search.mode }))),
    isOpen && h("label", { title: "When the query leaves its sense open, the first results cover several" },
      h("input", { type: "checkbox", checked: search.diversify && "", onchange: mix, "data-key": "mix" }), "Mix senses"),
    results.total > 0 && h("span.links", {},
      isRanked && h("a", { href: address("compare", { q: search.q, filter: search.filter }) }, "Compare rankings"),
      h("a", { href: address("api/search.csv", { ...search, k: EXPORTED }), download: "" },
        results.total > EXPORTED ? `Export first ${number(EXPORTED)}` : "Export CSV")));
}

export function remarks({ notes, suggestion }) {
  return [
    suggestion && h("p.suggestion", {}, "Search instead for ", h("a", { href: changed({ q: suggestion, page: null }) }, suggestion)),
    notes.map((note) => h("p.note", {}, note)),
  ];
}

export async function searchView({ signal, info }) {
  const search = asked();
  const { q, filter, like } = search;
  const page = Math.min(wholeNumber("page", 1), LAST_PAGE);
  const [results, choices, models, { fields, date_fields: dated }] = await Promise.all([
    get("api/search", { ...search, k: PAGE, offset: (page - 1) * PAGE, explain: true }, signal),
    get("api/choices", { q, filter, word: current().get("word") }, signal),
    Promise.all(like.map((id) => get("api/document", { id, length: 1 }, signal))),
    info,
  ]);
  const last = Math.max(Math.min(Math.ceil(results.total / PAGE), LAST_PAGE), 1);
  return {
    title: q || "More like this",
    status: counted(results.total, "result"),
    shown: revealChoice,
    content: [
      like.length
        ? h("h1", {}, "More like ", models.map(({ id, title }, place) => [place > 0 && ", ", h("a", { href: address("document", { id }) }, title || id)]))
        : h("h1.unseen", {}, `Results for ${q}`),
      senseRow(choices, results),
      toolbar(search, results, choices),
      h("div.results", {},
        filterPanel(like.length ? { filter } : search, fields.map((name) => (dated.includes(name) ? `${name}.year` : name)), signal),
        h("div", {},
          filter.length > 0 && h("p.active", {}, activeFilters()),
          remarks(results),
          h("ol.hits", {}, results.hits.map((hit) => hitItem(hit, { q, word: choices.word }))),
          pager(page, last, (own) => changed({ page: own > 1 ? own : null })))),
    ],
  };
}
