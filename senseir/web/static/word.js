// A word's page: its senses, a map of its contexts, shares by field and a concordance.

import { address, changed, current, get, wholeNumber } from "./addresses.js";
import { counted, h, later, pager, percent, tabs } from "./dom.js";
import { contextMap } from "./map.js";
import { badge, coloured, named, phrasesOf, placeOf, quoted, senseSearch } from "./senses.js";
import { shareChart } from "./shares.js";

const EXAMPLES = 2;
const LINES = 20;
const BARS = 40;
const MOST_FIELDS = 8;

const example = (line) => h("li.example", { dir: "auto" }, h("a", { href: placeOf(line) }, quoted(line, 60)));

const cluster = ({ label, count, lines }) =>
  h("li", {}, h("b", {}, label), h("span.quiet", {}, ` ${counted(count, "document")}`), h("ul", {}, lines.map(example)));

/** `withClusters` gives the senses again, with their clusters, which are many and seldom wanted. */
function entry(word, sense, withClusters) {
  const clusters = h("ul.clusters", { hidden: "" });
  function toggle({ currentTarget }) {
    currentTarget.setAttribute("aria-expanded", !clusters.toggleAttribute("hidden"));
    later(clusters, withClusters().then(({ senses }) => senses.find(({ number }) => number === sense.number)?.clusters.map(cluster)));
  }
  return h("li.entry", coloured(sense.number),
    h("h2", {}, badge(sense.number), h("bdi", {}, named(sense)), h("span.count", {}, percent(sense.share))),
    sense.name && h("p.quiet", {}, sense.label),
    phrasesOf(sense),
    h("ul", {}, sense.lines.slice(0, EXAMPLES).map(example)),
    h("p.facts", {}, h("span.links", {},
      h("a", { href: senseSearch(word, sense.number) }, `Search its ${counted(sense.count, "document")}`),
      h("button", { type: "button", "aria-expanded": "false", onclick: toggle }, "Fine clusters"))),
    clusters);
}

function sharesSection(word, senses, stored, dated, signal) {
  const fields = stored.flatMap((name) => (dated.includes(name) ? [`${name}.year`, `${name}.month`] : name));
  const field = current().get("by") ?? [...stored, ...fields].find((name) => /year|decade/i.test(name)) ?? fields[0];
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
  const [{ senses, note }, { lines }, { fields, date_fields: dated }] = await Promise.all([
    get("api/senses", { word }, signal),
    get("api/concordance", { word, sense: chosen, k: LINES, offset: (page - 1) * LINES }, signal),
    info,
  ]);
  const uses = senses.reduce((sum, sense) => sum + sense.uses, 0);
  const heading = h("header.bar.headword", {}, h("h1", { dir: "auto" }, word),
    senses.length > 0 && h("span.quiet", {}, `${counted(senses.length, "sense")} · ${counted(uses, "use")}`),
    h("span.links", {}, h("a", { href: address("./", { q: word }) }, "Search", h("span.wide", {}, " for this word"))));
  if (!senses.length) return { title: word, content: [heading, h("p.note", {}, note)] };
  let clustered;
  const withClusters = () => (clustered ??= get("api/senses", { word, clusters: true }, signal));
  return {
    title: word,
    content: [
      heading,
      h("div.stack", { "aria-hidden": "true" }, senses.map((sense) => h("span", { ...coloured(sense.number), "--share": sense.share }))),
      h("div.dictionary", {},
        h("ol", {}, senses.map((sense) => entry(word, sense, withClusters))),
        h("section.atlas", {}, h("h2", {}, "Map of contexts"), h("p.quiet", {}, "Each point is one use. Similar contexts lie close together."),
          later(h("div"), get("api/map", { word }, signal).then(({ points }) => contextMap(points, senses, chosen))))),
      sharesSection(word, senses, fields, dated, signal),
      concordanceSection(word, senses, chosen, lines, page),
    ],
  };
}
