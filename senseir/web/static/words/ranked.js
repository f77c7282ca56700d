// The words whose senses are most distinct, and those whose senses shift most with a field.

import { current } from "../shared/addresses.js";
import { get } from "../shared/api.js";
import { tabs } from "../shared/controls.js";
import { h, later } from "../shared/dom.js";
import { link } from "../shared/links.js";
import { inUse, senseTag, stack, useShare } from "../shared/senses.js";
import { fieldsToCountBy, sharesInBrief } from "./shares.js";

const WORDS = 15;
const SENSES = 4;

function wordCard(word, senses, field, signal) {
  const largest = [...senses].sort((a, b) => b.share - a.share).slice(0, SENSES);
  return h("li", {}, h("a.word-card", { href: link("word", { word, by: field?.name }) },
    h("h3", { dir: "auto" }, word),
    field ? later(h("div.brief"), sharesInBrief(word, field, senses, signal)) : stack(senses),
    h("ul", {}, senses.filter((sense) => largest.includes(sense)).map((sense) => h("li", {}, senseTag(sense), useShare(sense))),
      senses.length > SENSES && h("li.quiet", {}, `and ${senses.length - SENSES} more`))));
}

function wordCards(field, signal) {
  const cards = get("api/ambiguous", { field: field?.counted_by, k: WORDS, senses: true }, signal).then(({ ranked }) =>
    ranked.length ? ranked.map(({ word, senses }) => wordCard(word, inUse(senses), field, signal)) : h("li.note", {}, "No word stands out."));
  return later(h("ol.word-cards"), cards);
}

export async function rankedView({ signal }) {
  const fields = await fieldsToCountBy(signal);
  const by = current().get("by");
  const field = by && (fields.find(({ name }) => name === by) ?? { name: by, counted_by: by });
  return {
    title: field ? "The most changed words" : "The most ambiguous words",
    content: [
      h("header.bar", {}, h("h1", {}, field ? "The most changed words" : "The most ambiguous words"),
        fields.length > 0 && tabs("List", [
          { text: "Ambiguous", href: link("same", { by: null }), current: !field },
          ...fields.map(({ name }) => ({ text: `Changed by ${name}`, href: link("same", { by: name }), current: name === by })),
        ])),
      h("p.note", {}, field ? `The shares of these words' senses differ most from one ${by} to another.` : "These words have the most distinct senses in this collection."),
      wordCards(field || undefined, signal),
    ],
  };
}
