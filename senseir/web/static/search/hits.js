// One result, and why it is one.

import { disclosure, group } from "../shared/controls.js";
import { h, marked } from "../shared/dom.js";
import { fieldTexts, percent } from "../shared/format.js";
import { link } from "../shared/links.js";
import { coloured, senseTag, topicOf } from "../shared/senses.js";

const SHOWN_FIELDS = 3;
const LONGEST_VALUE = 40;
const KINDS = { title: "in the title", added: "added word", related: "related word" };

function partRow(part, largest) {
  const details = [
    part.count > 0 && KINDS[part.kind],
    part.count > 1 && `${part.count} times`,
    part.sense && part.sense_weight && part.sense_weight.toFixed(2) !== "1.00" && `sense weight ×${part.sense_weight.toFixed(2)}`,
  ];
  return h("tr", {},
    h("th", { scope: "row", colspan: !part.count && 2 }, h("bdi", {}, part.word), h("small", {}, details.filter(Boolean).join(", "))),
    part.count > 0 && h("td", {}, (part.name || part.label) && senseTag(part)),
    h("td.size", {}, h("span.meter", { "--share": Math.max(part.score, 0) / largest })),
    h("td.figure", {}, part.score.toFixed(2)));
}

function explanation({ explanation: parts, score, confidence }) {
  const largest = Math.max(1e-9, ...parts.map((part) => part.score));
  return h("table.why", {},
    h("tbody", {}, [...parts].sort((a, b) => b.score - a.score).map((part) => partRow(part, largest))),
    h("tfoot", {}, [["Score", score.toFixed(2)], ["Confidence that it answers the query", percent(confidence)]].map(([name, figure]) =>
      h("tr", {}, h("th", { scope: "row", colspan: 2 }, name), h("td.size"), h("td.figure", {}, figure)))));
}

/** The sense to show for a hit: the only one that the query pins, or else the hit's main sense of the chosen word. */
function senseOf(hit, { word, pins }) {
  const isOnlyPin = (pin) => pins.filter(({ word }) => word === pin.word).length === 1;
  const held = pins.filter((pin) => isOnlyPin(pin) && (pin.name || pin.label) && hit.explanation.some((part) => part.word === pin.word));
  return held.find((pin) => pin.word === word) ?? held[0] ?? hit.explanation.find((part) => part.word === word && (part.name || part.label));
}

export const moreLike = (id) => h("a", { href: link("similar", { like: id }) }, "More like this");

/** `searched` is {q, as_you_type}: the query whose words the document will show. `aside` goes before the title. */
export function hitItem(hit, searched, choices, aside) {
  const use = senseOf(hit, choices);
  const isOnlyWord = use && hit.explanation.every((part) => !part.count || part.word === use.word);
  const isForm = (piece) => isOnlyWord || piece.startsWith(use.word) || use.word.startsWith(piece); // only a colour depends on it
  const mark = (piece) => (use && isForm(piece.toLowerCase()) ? h("mark.use", coloured(use.sense), piece) : h("mark", {}, piece));
  const facts = fieldTexts(hit).filter(([, text]) => text.length <= LONGEST_VALUE).slice(0, SHOWN_FIELDS);
  const { start, end, heading } = hit.passage;
  const path = heading.filter((text) => !hit.title.includes(text));
  const href = link("document", {
    id: hit.id, ...(searched.q && { ...searched, passage: `${start}-${end}` }),
    word: use?.word, sense: choices.pins.some(({ word }) => word === use?.word) ? use.sense : null,
  });
  const why = explanation(hit);
  return group(h("li.hit", { "data-id": hit.id },
    h("h3", { dir: "auto" }, aside, h("a", { href }, hit.title ? marked(hit.title, hit.title_highlights, mark) : hit.id)),
    path.length > 0 && h("p.path", { dir: "auto" }, path.map((text) => h("bdi", {}, text))),
    h("p.snippet", { dir: "auto" }, marked(hit.snippet.replace(/ …$/, "\u00a0…"), hit.highlights, mark)),
    h("p.facts", {},
      use && senseTag(Number.isInteger(use.topic) ? topicOf(use.sense, { ...use, number: use.topic }, use.word === choices.word && !choices.senses.length) : use),
      facts.map(([name, text]) => h("bdi", { title: name }, text)),
      h("span.links", {}, hit.explanation.length > 0 && disclosure("Why this result", why), moreLike(hit.id))),
    hit.explanation.length > 0 && why));
}
