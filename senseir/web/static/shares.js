// Each sense's share by a field, as stacked bars.

import { counted, h, number, percent } from "./dom.js";
import { badge, coloured, named } from "./senses.js";

const MOST_LABELS = 12; // beneath columns

export function shareChart({ field, values, total }, senses) {
  if (!values.length) return h("p.note", {}, `No document with this word has a value for ${field}.`);
  const isSeries = values.length > 3 && values.every(({ value }) => /^\d[\d-]*$/.test(value));
  const labelEvery = Math.ceil(values.length / MOST_LABELS);
  const bars = values.map(({ value, counts, shares }, place) => {
    const documents = Object.values(counts).reduce((sum, count) => sum + count, 0);
    const parts = senses.filter((sense) => counts[sense.number]);
    const told = (sense) => `${named(sense)}: ${percent(shares[sense.number])}, ${counted(counts[sense.number], "document")}`;
    return h(`li${place % labelEvery ? ".crowded" : ""}`, {},
      h("bdi.value", { title: String(value) }, String(value)),
      h("span.stack", { role: "img", "aria-label": parts.map(told).join("; ") }, parts.map((sense) =>
        h("span", { ...coloured(sense.number), "--share": shares[sense.number], title: `${value} · ${told(sense)}` }))),
      h("span.count", {}, number(documents)));
  });
  return [
    h(`ol.shares${isSeries ? ".series" : ""}`, {}, bars),
    h("p.facts", {}, senses.map((sense) => h("span.sense", {}, badge(sense.number), named(sense)))),
    h("p.note", {}, "Each bar's figure is its number of documents.",
      total > values.length && ` These are the ${values.length} commonest of ${number(total)} values; the export has all.`),
  ];
}
