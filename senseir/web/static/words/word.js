// A word's page: its senses, a map of its contexts, shares by field and a concordance.

import { changed, current, searchFor } from "../shared/addresses.js";
import { get } from "../shared/api.js";
import { backLink, disclosure, tabs } from "../shared/controls.js";
import { h, later } from "../shared/dom.js";
import { counted, sum } from "../shared/format.js";
import { badge, coloured, isInText, named, phrasesOf, placeOf, quoted, senseSearch, senseTag, stack, topicsOf, useShare } from "../shared/senses.js";
import { concordance } from "./concordance.js";
import { editHistory, moveCluster, moveUse, senseActions } from "./editing.js";
import { contextMap } from "./map.js";
import { sharesSection } from "./shares.js";

const EXAMPLES = 2;
const COLLOCATES = 8;

const example = (line) => h("li.example", { dir: "auto" }, h("a", { href: placeOf(line) }, quoted(line, 60)));

function clusterItem({ label, count, lines }, [button, part] = []) {
  return h("li", {}, h("p.bar", {}, h("b", {}, label || "All uses"), h("span.quiet", {}, counted(count, "document")), h("span.links", {}, button)),
    part, h("ul", {}, lines.map(example)));
}

/** A sense's fine clusters are many and seldom wanted, so they are fetched on request. */
function entry({ word, senses, editable, signal }, sense) {
  const clusters = h("ul.clusters");
  const fetchClusters = () => later(clusters, get("api/senses", { word, sense: sense.number, clusters: true }, signal).then((found) =>
    found.senses[0].clusters.map((own) => clusterItem(own, editable ? moveCluster(word, senses, sense.number, own.cluster) : []))));
  const [buttons, parts] = editable ? senseActions(word, senses, sense) : [];
  const collocates = sense.collocates.slice(0, COLLOCATES);
  return h("li.entry", coloured(sense.number),
    h("h2", {}, badge(sense.number), h("bdi", {}, named(sense)), useShare(sense)),
    sense.name && sense.label && h("p.quiet", {}, sense.label),
    phrasesOf(sense),
    h("ul", {}, sense.lines.slice(0, EXAMPLES).map(example)),
    collocates.length > 0 && h("p.collocates", {}, "Often near ", collocates.map((own, place) =>
      [place > 0 && ", ", h("bdi", { title: counted(own.uses, "time") }, own.word)])),
    h("ul.topics", { "aria-label": "Topics" }, topicsOf(sense).map((topic) =>
      h("li.bar", {}, h("a", { href: senseSearch(word, topic.number), title: "Search this topic" }, senseTag(topic)), useShare(topic)))),
    h("p.facts", {}, h("span.links", {},
      h("a", { href: senseSearch(word, sense.number) }, `Search its ${counted(sense.count, "document")}`),
      disclosure("Fine clusters", clusters, fetchClusters), buttons)),
    parts,
    clusters);
}

/** What tells a word's uses apart: its senses, or the topics of its only one. */
const groupsOf = (senses) => (senses.length === 1 ? topicsOf(senses[0]) : senses);

async function concordanceSection({ word, senses, editable, signal }, chosen) {
  const groups = groupsOf(senses);
  const option = (text, sense) => ({ text, href: changed({ sense, page: null }), current: sense === chosen });
  return h("section.part", {}, await concordance({ word, sense: chosen }, h("h2", {}, "Concordance"), signal, {
    narrowing: groups.length > 1 && tabs(senses.length > 1 ? "Sense" : "Topic",
      [option(senses.length > 1 ? "All senses" : "All topics", null), ...groups.map((sense) => option(senseTag(sense), sense.number))]),
    actionFor: (line) => (editable && line.sense && isInText(line) ? moveUse(word, senses, line) : null),
  }));
}

export async function wordView({ info, signal }) {
  const word = current().get("word") ?? "";
  const asked = current().get("sense");
  const [{ senses, note, edits }, only] = await Promise.all([
    get("api/senses", { word }, signal),
    asked && get("api/senses", { word, sense: asked, examples: 0 }, signal).catch((error) => ({ error })),
  ]);
  const context = { word, senses, editable: info.editable, signal };
  const chosen = only?.senses ? (/^\d+\.\d+$/.test(asked) ? asked : only.senses[0].number) : null;
  const heading = [backLink(), h("header.bar.headword", {}, h("h1", { dir: "auto" }, word),
    senses.length > 0 && h("span.quiet", {}, `${counted(senses.length, "sense")} · ${counted(sum(senses.map(({ uses }) => uses)), "use")}`),
    h("span.links", {}, h("a", { href: searchFor({ q: word }) }, "Search", h("span.wide", {}, " for this word"))))];
  if (!senses.length) return { title: word, content: [heading, h("p.note", {}, note), await concordanceSection(context, null)] };
  return {
    title: word,
    content: [
      heading,
      stack(groupsOf(senses).length ? groupsOf(senses) : senses),
      only?.error && h("p.problem", { role: "alert" }, only.error.message),
      h("div.dictionary", {},
        h("div", { "data-key": "senses" }, h("ol", {}, senses.map((sense) => entry(context, sense))), info.editable && editHistory(word, edits)),
        h("section.atlas", {}, h("h2", {}, "Map of contexts"),
          h("p.quiet", {}, "Each point is one use, and similar contexts lie close together. Click a point to hold it, and again to open it."),
          later(h("div"), get("api/map", { word }, signal).then(({ points }) => contextMap(points, senses, chosen))))),
      later(h("div"), sharesSection(word, groupsOf(senses), senses.length === 1, signal)),
      await concordanceSection(context, chosen),
    ],
  };
}
