// One result, and why it is one.

import { address } from "./addresses.js";
import { asText, h, marked } from "./dom.js";
import { badge, coloured, named } from "./senses.js";

const SHOWN_FIELDS = 3;
const LONGEST_VALUE = 40;
const KINDS = { title: "in the title", added: "added word", related: "related word" };

function partRow(part, largest) {
  const details = [
    KINDS[part.kind],
    part.count > 1 && `${part.count} times`,
    part.sense && part.sense_weight.toFixed(2) !== "1.00" && `sense weight ×${part.sense_weight.toFixed(2)}`,
  ];
  return h("tr", {},
    h("th", { scope: "row" }, h("bdi", {}, part.word), h("small", {}, details.filter(Boolean).join(", "))),
    h("td", {}, part.sense && h("span.sense", {}, badge(part.sense), named(part))),
    h("td.size", {}, h("span.meter", { "--share": Math.max(part.score, 0) / largest })),
    h("td.figure", {}, part.score.toFixed(2)));
}

function explanation({ explanation: parts, score }) {
  const largest = Math.max(1e-9, ...parts.map((part) => part.score));
  return h("table.why", { hidden: "" },
    h("tbody", {}, [...parts].sort((a, b) => b.score - a.score).map((part) => partRow(part, largest))),
    h("tfoot", {}, h("tr", {}, h("th", { scope: "row" }, "Score"), h("td"), h("td.size"), h("td.figure", {}, score.toFixed(2)))));
}

/** `word` is the query word whose sense to show. `aside` goes before the title. */
export function hitItem(hit, { q, word, aside }) {
  const use = hit.explanation.find((part) => part.word === word && part.sense);
  const isOnlyWord = use && hit.explanation.every((part) => !part.count || part.word === word);
  const isForm = (piece) => isOnlyWord || piece.startsWith(word) || word.startsWith(piece); // only a colour depends on it
  const mark = (piece) => (use && isForm(piece.toLowerCase()) ? h("mark.use", coloured(use.sense), piece) : h("mark", {}, piece));
  const facts = Object.values(hit.fields).filter((value) => value !== null).map(asText)
    .filter((text) => text && text.length <= LONGEST_VALUE).slice(0, SHOWN_FIELDS);
  const why = explanation(hit);
  const toggle = ({ currentTarget }) => currentTarget.setAttribute("aria-expanded", !why.toggleAttribute("hidden"));
  return h("li.hit", { "data-id": hit.id },
    h("h3", { dir: "auto" }, aside, h("a", { href: address("document", { id: hit.id, q: q || null }) },
      hit.title ? marked(hit.title, hit.title_highlights, mark) : hit.id)),
    h("p.snippet", { dir: "auto" }, marked(hit.snippet, hit.highlights, mark)),
    h("p.facts", {},
      use && h("span.sense", {}, badge(use.sense), named(use)),
      facts.map((text) => h("bdi", {}, text)),
      h("span.links", {},
        h("button", { type: "button", "aria-expanded": "false", onclick: toggle }, "Why this result"),
        h("a", { href: address("./", { like: hit.id }) }, "More like this"))),
    why);
}
