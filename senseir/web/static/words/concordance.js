// Every match of a query in its context, aligned on the match. It is a view, and also a part of a word's page.

import { activeFilters, filterPanel } from "../search/filters.js";
import { address, current } from "../shared/addresses.js";
import { get } from "../shared/api.js";
import { backLink, group, menu, orders } from "../shared/controls.js";
import { h } from "../shared/dom.js";
import { counted, fieldTexts } from "../shared/format.js";
import { paged, pager } from "../shared/paging.js";
import { badge, coloured, placeOf } from "../shared/senses.js";

const LINES = 20;
const ORDERS = [["", "As indexed"], ["left", "Word to the left"], ["right", "Word to the right"], ["doubt", "Most doubtful sense"]];
const LONG_MATCH = 14; // characters; on a phone, a longer one leaves no room for both contexts

/** `action` is [button, part], which the button opens. */
function lineItem(line, sortedBy, action) {
  const value = fieldTexts(line).find(([name]) => name === sortedBy)?.[1];
  return h("li", {}, line.sense ? badge(line.sense) : h("span"),
    h("span.line", { dir: "auto" },
      h("span.left", {}, h("span", {}, line.left)), h("span.right", {}, h("mark.use", coloured(line.sense), line.word), line.right)),
    h("span.source", {}, h("a", { href: placeOf(line), dir: "auto" }, value && [h("b", {}, value), " "], line.title || line.id), action?.[0]),
    action?.[1]);
}

/** `asked` is {q} or {word, sense}. `narrowing` goes above the lines, and `actionFor(line)` beside each. */
export async function concordance(asked, heading, signal, { narrowing, actionFor } = {}) {
  const [sort, filter] = [current().get("sort") || null, current().getAll("filter")];
  const [found, { fields }] = await Promise.all([
    paged(LINES, (offset) => get("api/concordance", { ...asked, filter, sort, days: true, k: LINES, offset }, signal)),
    get("api/fields", {}, signal),
  ]);
  const q = asked.q ?? (asked.sense ? `${asked.word}#${asked.sense}` : asked.word);
  const count = counted(found.total, "line");
  const isLong = found.lines.some(({ word }) => word.length > LONG_MATCH);
  return [
    h("header.bar", { id: "concordance" }, heading, h("span.quiet.lines", {}, count),
      menu("Sort", "sort", [...ORDERS, ...orders(fields)]),
      found.total > 0 && h("span.links", {}, h("a", { href: address("api/concordance.csv", { ...asked, filter, sort }), download: "" }, "Export"))),
    narrowing,
    h("div", { "data-key": "narrowing" }, filterPanel({ q, filter, mode: "word", widen: true }, count, signal), activeFilters()),
    found.notes.map((note) => h("p.note", {}, note)),
    sort === "doubt" && h("p.note", {}, "The uses whose contexts best fit another sense come first."),
    group(h(`ol.concordance${isLong ? ".long" : ""}`, { id: "lines", "data-key": "lines" },
      found.lines.map((line) => lineItem(line, sort?.replace(/^-/, ""), actionFor?.(line))))),
    pager(found, "lines"),
  ];
}

export async function concordanceView({ signal }) {
  const q = current().get("q") ?? "";
  const heading = h("h1.title", {}, "Concordance of ", h("em", {}, h("bdi", {}, q)));
  return { title: `${q} in context`, content: [backLink(), await concordance({ q }, heading, signal)] };
}
