// Each sense's or topic's share of uses by a field, as stacked bars. The figures of the chosen bar stand beneath the chart.

import { address, current } from "../shared/addresses.js";
import { get } from "../shared/api.js";
import { group, tabs } from "../shared/controls.js";
import { fill, h, later } from "../shared/dom.js";
import { counted, number, percent, period, sum } from "../shared/format.js";
import { link } from "../shared/links.js";
import { recall, remember } from "../shared/place.js";
import { named, senseTag, stack } from "../shared/senses.js";
import { columnsOf } from "./axis.js";

const MOST_FIELDS = 8;
const MOST_VALUES = 1000;
const MOST_ROWS = 15;
const [LABELS, LABELS_ON_A_PHONE] = [9, 3];

/** Dates are counted by the longest period of which the word's uses cover several. */
async function getShares(asked, { name, kind }, signal) {
  const by = (field) => get("api/shares", { ...asked, field, k: MOST_VALUES }, signal);
  if (kind !== "date") return by(name);
  let shares = await by(`${name}.year`);
  for (const [fewest, finer] of [[5, "month"], [3, "day"]]) {
    if (columnsOf(shares.values)?.length >= fewest) break;
    shares = await by(`${name}.${finer}`).catch(() => shares); // 01/02/2024 has a year, but no certain month
  }
  return shares;
}

function totalled({ rows, ...bar }, senses) {
  const counts = senses.map((sense) => sum(rows.map((row) => row.uses[sense.number] ?? 0)));
  const parts = senses.map((sense, place) => ({ ...sense, share: counts[place] / (sum(counts) || 1) }));
  return { ...bar, rows, parts, documents: sum(rows.map(({ documents }) => documents)) };
}

/** A series has a column for every period. Other values have a bar each, the commonest first. */
function barsOf(values, senses) {
  const columns = columnsOf(values);
  const all = (columns ?? values.map((row) => ({ label: period(String(row.value)), rows: [row] }))).map((bar) => totalled(bar, senses));
  return { columns, bars: columns ? all : all.sort((a, b) => b.documents - a.documents).slice(0, MOST_ROWS) };
}

/** A small picture of the chart, for a list of words. */
export async function sharesInBrief(word, field, senses, signal) {
  const { values } = await get("api/shares", { word, field: field.counted_by, k: MOST_VALUES }, signal);
  const { bars } = barsOf(values, senses);
  return [
    h("div", {}, bars.map(({ parts }) => stack(parts))),
    h("p.quiet", {}, [bars[0], bars.at(-1)].map((bar) => h("bdi", {}, bar?.start ?? bar?.label))),
  ];
}

/** The filter for a bar's documents. A column may hold several periods. */
function filterOf({ rows }, field) {
  return rows.length > 1 ? `${field}=${rows[0].value}..${rows.at(-1).value}` : rows[0].filter;
}

function shareChart({ field, values, filters, total }, senses) {
  if (!values.length) return h("p.note", {}, `No document with this word has a value for ${field}.`);
  const { bars, columns } = barsOf(values.map((row, place) => ({ ...row, filter: filters[place] })), senses);
  const most = Math.max(...bars.map(({ documents }) => documents));
  const readout = h("div.readout");
  const labelEvery = Math.ceil(bars.length / (matchMedia("(min-width: 56rem)").matches ? LABELS : LABELS_ON_A_PHONE));

  function choose(bar) {
    buttons.forEach((button, place) => button.setAttribute("aria-pressed", bars[place] === bar));
    const toLines = (content, sense) => h("a", {
      href: link("refined", { filter: filterOf(bar, field), sense }), "data-key": `lines-${sense}`, "data-list": "concordance",
    }, content);
    fill(readout, group(h("div", {}, h("p.bar", {}, h("b", {}, h("bdi", {}, bar.label)), " ", h("span.quiet", {}, counted(bar.documents, "document")),
      bar.documents > 0 && h("span.links", {}, toLines("Show its lines", null))),
      h("ul", {}, bar.parts.map((sense) => h("li", {}, h("b", {}, bar.documents ? percent(sense.share) : "–"),
        sense.share ? toLines(senseTag(sense), sense.number) : senseTag(sense),
        bar.rows.length === 1 && h("span.count", { title: "Uses per million words" }, `${number(Math.round(bar.rows[0].per_million[sense.number]))} per million`)))))));
  }

  const buttons = bars.map((bar, place) => {
    const told = bar.parts.filter(({ share }) => share).map((sense) => `${named(sense)} ${percent(sense.share)}`);
    function select({ currentTarget: button }) {
      choose(bar);
      remember(`bar-${field}`, bar.label);
      // The figures stick to the foot of the screen, and must not cover their bar.
      scrollBy(0, Math.max(button.getBoundingClientRect().bottom - readout.getBoundingClientRect().top, 0));
    }
    return h("button", {
      type: "button", "aria-label": [bar.label, counted(bar.documents, "document"), ...told].join("; "),
      title: bar.label, onclick: select, onfocus: select,
    },
    h("bdi.value", {}, columns ? place % labelEvery === 0 && bar.start : bar.label),
    stack(bar.parts),
    columns ? h("span.volume", { "--share": bar.documents / most }) : h("span.count", {}, number(bar.documents)));
  });
  choose(bars.find(({ label }) => label === recall(`bar-${field}`)) ?? bars.find(({ documents }) => documents === most));
  const shown = columns ? values.length : bars.length;
  return [
    group(h(`div.shares${columns ? ".series" : ""}`, {}, buttons), "[aria-pressed=true]"),
    readout,
    h("p.note", {}, "Shares are of uses. ", columns ? "The grey bars show the number of documents." : "Each bar's figure is its number of documents.",
      total > shown && ` These are the ${number(shown)} commonest of ${number(total)} values; the export has all.`),
  ];
}

/** The fields that a word can be followed through, with those of time first. */
export async function fieldsToCountBy(signal) {
  const { fields } = await get("api/fields", {}, signal);
  const rank = ({ name, kind }) => (kind === "date" ? 0 : /year|decade/i.test(name) ? 1 : 2);
  return fields.filter(({ name }) => name !== "title").sort((a, b) => rank(a) - rank(b)).slice(0, MOST_FIELDS);
}

export async function sharesSection(word, senses, topics, signal) {
  const fields = await fieldsToCountBy(signal);
  const by = current().get("by") ?? fields[0]?.name;
  if (!by || senses.length < 2) return null;
  const field = fields.find(({ name }) => name === by) ?? { name: by };
  const shares = getShares({ word, topics }, field, signal);
  const exportLink = ({ field }) => h("a", { href: address("api/shares.csv", { word, topics, field }), download: "" }, "Export shares");
  return h("section.part", {},
    h("header.bar", {}, h("h2", {}, topics ? "Topics by" : "Senses by"),
      tabs("Field", [...new Set([...fields, field])].map(({ name }) => ({ text: name, href: link("same", { by: name }), current: name === by }))),
      later(h("span.links"), shares.then(exportLink, () => null))),
    later(h("div.chart"), shares.then((found) => shareChart(found, senses))));
}
