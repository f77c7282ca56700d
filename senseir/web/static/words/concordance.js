// Every match of a query in its context, aligned on the match. It is a view, and also a part of a word's page.

import { activeFilters } from "../search/filters.js";
import { address, current, paged } from "../shared/addresses.js";
import { get } from "../shared/api.js";
import { backLink, group, menu, orders, pager } from "../shared/controls.js";
import { h } from "../shared/dom.js";
import { counted, fieldTexts } from "../shared/format.js";
import { badge, coloured, placeOf } from "../shared/senses.js";

const LINES = 20;
const ORDERS = [["", "As indexed"], ["left", "Word to the left"], ["right", "Word to the right"]];

/** `action` is [button, part], which the button opens. */
function lineItem(line, sortedBy, action) {
  const value = fieldTexts(line).find(([name]) => name === sortedBy)?.[1];
  return h("li", {}, line.sense ? badge(line.sense) : h("span"),
    h("span.line", { dir: "auto" },
      h("span.left", {}, h("span", {}, line.left)), h("mark.use", coloured(line.sense), line.word), h("span.right", {}, line.right)),
    h("span.source", {}, h("a", { href: placeOf(line), dir: "auto" }, value && [h("b", {}, value), " "], line.title || line.id), action?.[0]),
    action?.[1]);
}

/** `asked` says which matches to list. `narrowing` goes above the lines, and `actionFor(line)` beside each. */
export async function concordance(asked, heading, signal, { narrowing, actionFor } = {}) {
  const sort = current().get("sort");
  const [found, { fields }] = await Promise.all([
    paged(LINES, (offset) => get("api/concordance", { ...asked, sort, days: true, k: LINES, offset }, signal)),
    get("api/fields", {}, signal),
  ]);
  return [
    h("header.bar", {}, heading, h("span.quiet", {}, counted(found.total, "line")),
      menu("Sort", "sort", [...ORDERS, ...orders(fields)]),
      found.total > 0 && h("span.links", {}, h("a", { href: address("api/concordance.csv", { ...asked, sort }), download: "" }, "Export"))),
    narrowing,
    found.notes.map((note) => h("p.note", {}, note)),
    group(h("ol.concordance", { id: "lines", "data-key": "lines" },
      found.lines.map((line) => lineItem(line, sort?.replace(/^-/, ""), actionFor?.(line))))),
    pager(found, "lines"),
  ];
}

export async function concordanceView({ signal }) {
  const asked = { q: current().get("q") ?? "", filter: current().getAll("filter") };
  const heading = h("h1.title", {}, "Concordance of ", h("em", {}, h("bdi", {}, asked.q)));
  return {
    title: `${asked.q} in context`,
    content: [backLink(), await concordance(asked, heading, signal, { narrowing: activeFilters() })],
  };
}
