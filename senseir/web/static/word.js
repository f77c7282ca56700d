// A word's page: its senses, a map of its contexts, shares by field and a concordance.

import { address, changed, current, get, wholeNumber } from "./addresses.js";
import { counted, h, later, pager, percent, tabs } from "./dom.js";
import { contextMap } from "./map.js";
import { badge, coloured, named, placeOf, quoted, senseSearch } from "./senses.js";
import { shareChart } from "./shares.js";

const LINES = 20;
const BARS = 40;
const MOST_FIELDS = 8;

const example = (line) => h("li.example", { dir: "auto" }, h("a", { href: placeOf(line) }, quoted(line, 60)));

function entry(word, sense) {
  const clusters = h("ul.clusters", { hidden: "" }, sense.clusters.map((cluster) =>
    h("li", {}, h("b", {}, cluster.label), h("span.quiet", {}, ` ${counted(cluster.count, "document")}`),
      h("ul", {}, cluster.lines.map(example)))));
  const toggle = ({ currentTarget }) => currentTarget.setAttribute("aria-expanded", !clusters.toggleAttribute("hidden"));
  return h("li.entry", coloured(sense.number),
    h("h2", {}, badge(sense.number), h("bdi", {}, named(sense)), h("span.count", {}, percent(sense.share))),
    sense.name && h("p.quiet", {}, sense.label),
    h("ul", {}, sense.lines.map(example)),
    h("p.facts", {}, h("span.links", {},
      h("a", { href: senseSearch(word, sense.number) }, `Search its ${counted(sense.count, "document")}`),
      sense.clusters.length > 1 &&
        h("button", { type: "button", "aria-expanded": "false", onclick: toggle }, counted(sense.clusters.length, "fine cluster")))),
    clusters);
}

function sharesSection(word, senses, fields, signal) {
  const field = current().get("by") ?? fields.find((name) => /year|decade/i.test(name)) ?? fields[0];
  if (!field || senses.length < 2) return null;
  const offered = new Set([...fields.slice(0, MOST_FIELDS), field]);
  return h("section", {},
    h("header.bar", {}, h("h2", {}, "Senses by"),
      tabs("Field", [...offered].map((by) => ({ text: by, href: changed({ by }), current: by === field }))),
      h("span.links", {}, h("a", { href: address("api/shares.csv", { word, field }), download: "" }, "Export shares"))),
    later(h("div.chart"), get("api/shares", { word, field, k: BARS }, signal).then((shares) => shareChart(shares, senses))));
}

function concordanceSection(word, senses, chosen, lines, page) {
  const uses = senses.filter(({ number }) => !chosen || number === chosen).reduce((sum, sense) => sum + sense.uses, 0);
  const option = (text, sense, title) => ({ text, title, href: changed({ sense, page: null }), current: sense === chosen });
  return h("section", {},
    h("header.bar", {}, h("h2", {}, "Concordance"),
      senses.length > 1 && tabs("Sense", [option("All", null), ...senses.map((sense) => option(badge(sense.number), sense.number, named(sense)))]),
      h("span.links", {}, h("a", { href: address("api/concordance.csv", { word, sense: chosen }), download: "" }, `Export ${counted(uses, "use")}`))),
    h("ol.concordance", {}, lines.map((line) =>
      h("li", {}, badge(line.sense),
        h("span.line", { dir: "auto" }, h("span.left", {}, h("span", {}, line.left)), h("mark.use", coloured(line.sense), line.word), h("span.right", {}, line.right)),
        h("a", { href: placeOf(line), dir: "auto" }, line.title || line.id)))),
    pager(page, Math.max(Math.ceil(uses / LINES), 1), (own) => changed({ page: own }),
      { previous: { "data-key": "previous" }, next: { "data-key": "next" } }));
}

export async function wordView({ signal, info }) {
  const word = current().get("word") ?? "";
  const chosen = wholeNumber("sense", 0) || null;
  const page = wholeNumber("page", 1);
  const [{ senses, note }, { lines }, { fields }] = await Promise.all([
    get("api/senses", { word, examples: 2, clusters: true }, signal),
    get("api/concordance", { word, sense: chosen, k: LINES, offset: (page - 1) * LINES }, signal),
    info,
  ]);
  const uses = senses.reduce((sum, sense) => sum + sense.uses, 0);
  const heading = h("header.bar.headword", {}, h("h1", { dir: "auto" }, word),
    senses.length > 0 && h("span.quiet", {}, `${counted(senses.length, "sense")} · ${counted(uses, "use")}`),
    h("span.links", {}, h("a", { href: address("./", { q: word }) }, "Search for this word")));
  if (!senses.length) return { title: word, content: [heading, h("p.note", {}, note)] };
  return {
    title: word,
    content: [
      heading,
      h("div.stack", { "aria-hidden": "true" }, senses.map((sense) => h("span", { ...coloured(sense.number), "--share": sense.share }))),
      h("div.dictionary", {},
        h("ol", {}, senses.map((sense) => entry(word, sense))),
        h("section.atlas", {}, h("h2", {}, "Map of contexts"), h("p.quiet", {}, "Each point is one use. Similar contexts lie close together."),
          later(h("div"), get("api/map", { word }, signal).then(({ points }) => contextMap(points, senses, chosen))))),
      sharesSection(word, senses, fields, signal),
      concordanceSection(word, senses, chosen, lines, page),
    ],
  };
}
