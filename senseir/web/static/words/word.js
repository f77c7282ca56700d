// A word's page: its senses, a map of its contexts, shares by field and a concordance.

import { address, changed, current, paged, searchFor } from "../shared/addresses.js";
import { get } from "../shared/api.js";
import { backLink, disclosure, pager, tabs } from "../shared/controls.js";
import { h, later } from "../shared/dom.js";
import { counted, percent, sum } from "../shared/format.js";
import { badge, coloured, named, phrasesOf, placeOf, quoted, senseSearch, senseTag, stack } from "../shared/senses.js";
import { contextMap } from "./map.js";
import { sharesSection } from "./shares.js";

const EXAMPLES = 2;
const LINES = 20;

const example = (line) => h("li.example", { dir: "auto" }, h("a", { href: placeOf(line) }, quoted(line, 60)));

const cluster = ({ label, count, lines }) =>
  h("li", {}, h("b", {}, label), h("span.quiet", {}, ` ${counted(count, "document")}`), h("ul", {}, lines.map(example)));

/** A sense's fine clusters are many and seldom wanted, so they are fetched on request. */
function entry(word, sense, signal) {
  const clusters = h("ul.clusters");
  const fetchClusters = () => later(clusters, get("api/senses", { word, clusters: true }, signal)
    .then(({ senses }) => senses.find(({ number }) => number === sense.number)?.clusters.map(cluster)));
  return h("li.entry", coloured(sense.number),
    h("h2", {}, badge(sense.number), h("bdi", {}, named(sense)), h("span.count", {}, percent(sense.share))),
    sense.name && h("p.quiet", {}, sense.label),
    phrasesOf(sense),
    h("ul", {}, sense.lines.slice(0, EXAMPLES).map(example)),
    h("p.facts", {}, h("span.links", {},
      h("a", { href: senseSearch(word, sense.number) }, `Search its ${counted(sense.count, "document")}`),
      disclosure("Fine clusters", clusters, fetchClusters))),
    clusters);
}

async function concordanceSection(word, senses, chosen, signal) {
  const uses = await paged(LINES, (offset) => get("api/concordance", { word, sense: chosen, k: LINES, offset }, signal));
  const option = (text, sense) => ({ text, href: changed({ sense, page: null }), current: sense === chosen });
  return h("section.part", {},
    h("header.bar", {}, h("h2", {}, "Concordance"),
      h("span.links", {}, h("a", { href: address("api/concordance.csv", { word, sense: chosen }), download: "" }, `Export ${counted(uses.total, "use")}`))),
    senses.length > 1 && tabs("Sense", [option("All senses", null), ...senses.map((sense) => option(senseTag(sense), sense.number))]),
    h("ol.concordance", { id: "lines" }, uses.lines.map((line) =>
      h("li", {}, badge(line.sense),
        h("span.line", { dir: "auto" }, h("span.left", {}, h("span", {}, line.left)), h("mark.use", coloured(line.sense), line.word), h("span.right", {}, line.right)),
        h("a", { href: placeOf(line), dir: "auto" }, line.title || line.id)))),
    pager(uses, "lines"));
}

export async function wordView({ signal }) {
  const word = current().get("word") ?? "";
  const asked = current().get("sense");
  const [{ senses, note }, only] = await Promise.all([
    get("api/senses", { word }, signal),
    asked && get("api/senses", { word, sense: asked, examples: 0 }, signal).catch((error) => ({ error })),
  ]);
  const chosen = only?.senses?.[0].number ?? null;
  const heading = [backLink(), h("header.bar.headword", {}, h("h1", { dir: "auto" }, word),
    senses.length > 0 && h("span.quiet", {}, `${counted(senses.length, "sense")} · ${counted(sum(senses.map(({ uses }) => uses)), "use")}`),
    h("span.links", {}, h("a", { href: searchFor({ q: word }) }, "Search", h("span.wide", {}, " for this word"))))];
  if (!senses.length) return { title: word, content: [heading, h("p.note", {}, note)] };
  return {
    title: word,
    content: [
      heading,
      stack(senses),
      only?.error && h("p.problem", { role: "alert" }, only.error.message),
      h("div.dictionary", {},
        h("ol", {}, senses.map((sense) => entry(word, sense, signal))),
        h("section.atlas", {}, h("h2", {}, "Map of contexts"),
          h("p.quiet", {}, "Each point is one use, and similar contexts lie close together. Click a point to hold it, and again to open it."),
          later(h("div"), get("api/map", { word }, signal).then(({ points }) => contextMap(points, senses, chosen))))),
      later(h("div"), sharesSection(word, senses, signal)),
      await concordanceSection(word, senses, chosen, signal),
    ],
  };
}
