// A word's page: its senses, a map of its contexts, shares by field and a concordance.

import { current } from "../shared/addresses.js";
import { get } from "../shared/api.js";
import { backLink, disclosure, tabs } from "../shared/controls.js";
import { h, later } from "../shared/dom.js";
import { counted, sum } from "../shared/format.js";
import { link } from "../shared/links.js";
import { badge, coloured, inUse, isInText, namePin, named, phrasesOf, placeOf, quoted, senseSearch, senseTag, stack, topicsOf, useShare } from "../shared/senses.js";
import { concordance } from "./concordance.js";
import { editHistory, givePhrase, moveCluster, moveUse, promoteTopic, senseActions } from "./editing.js";
import { contextMap } from "./map.js";
import { noteSeen } from "./saving.js";
import { sharesSection } from "./shares.js";

const EXAMPLES = 2;
const COLLOCATES = 8;

const example = (line) => h("li.example", { dir: "auto" }, h("a", { href: placeOf(line) }, quoted(line, 60)));

function clusterItem({ label, count, lines }, [button, part] = []) {
  return h("li", {}, h("p.bar", {}, h("b", {}, label || "All uses"), h("span.quiet", {}, counted(count, "document")), h("span.links", {}, button)),
    part, h("ul", {}, lines.map(example)));
}

/** What to type for a sense. A name from a thesaurus may pin several. */
function pinsOf({ word, senses }, { name, pin }) {
  const isOwnName = name && senses.filter((other) => other.name === name).length === 1;
  return [h("code", {}, pin), isOwnName && [" or ", h("code", {}, namePin(word, name))]];
}

/** A sense's fine clusters are many and seldom wanted, so they are fetched on request. */
function entry({ listed, editable, signal }, sense) {
  const { word } = listed;
  const clusters = h("ul.clusters", { "data-key": `cluster-list-${sense.number}` });
  const fetchClusters = () => later(clusters, get("api/senses", { word, sense: sense.number, clusters: true }, signal).then((found) =>
    found.senses[0].clusters.map((own) => clusterItem(own, editable ? moveCluster(listed, sense.number, own.cluster) : []))));
  const [buttons, parts] = editable ? senseActions(listed, sense) : [];
  const collocates = sense.collocates.slice(0, COLLOCATES);
  return h("li.entry", coloured(sense.number),
    h("h2", {}, badge(sense.number), h("bdi", {}, named(sense)), useShare(sense)),
    h("p.quiet.pins", {}, pinsOf(listed, sense), sense.name && sense.label && ` · ${sense.label}`),
    phrasesOf(sense),
    h("ul", {}, sense.lines.slice(0, EXAMPLES).map(example)),
    collocates.length > 0 && h("p.collocates", {}, "Often near ", collocates.map((own, place) =>
      [place > 0 && ", ", h("bdi", { title: counted(own.uses, "time") }, own.word)])),
    h("ul.topics", { "aria-label": "Topics" }, topicsOf(sense, inUse(listed.senses).length === 1).map((topic) =>
      h("li.bar", {}, h("a", { href: senseSearch(word, topic.number), title: "Search this topic" }, senseTag(topic)),
        editable && h("span.links", {}, promoteTopic(listed, topic.number)), useShare(topic)))),
    h("p.facts", {}, h("span.links", {},
      h("a", { href: senseSearch(word, sense.number) }, `Search its ${counted(sense.count, "document")}`),
      disclosure("Fine clusters", clusters, { key: `clusters-${sense.number}`, onOpen: fetchClusters }), buttons)),
    parts,
    clusters);
}

/** What tells a word's uses apart: its senses, or the topics of its only one. */
const groupsOf = (senses) => (senses.length === 1 ? topicsOf(senses[0], true) : senses);

/** A tab for each sense or topic. `chosen` lists the numbers of those whose lines are shown. */
function groupTabs(name, groups, chosen, first = []) {
  const showing = (numbers) => link("refined", { sense: numbers.join() || null });
  return groups.length > 1 && tabs(name, [...first, ...groups.map((group) => {
    const isChosen = chosen.includes(group.number);
    const isCovered = isChosen || chosen.includes(parseInt(group.number, 10));
    return {
      text: senseTag(group), current: isChosen,
      href: showing(isChosen ? chosen.filter((own) => own !== group.number) : [group.number]),
      also: chosen.length > 0 && !isCovered && [showing([...chosen, group.number]), `${name.toLowerCase()} ${group.number}`],
    };
  })]);
}

async function concordanceSection({ listed, editable, signal }, chosen) {
  const senses = inUse(listed.senses);
  const all = (text) => [{ text, href: link("refined", { sense: null }), current: !chosen.length }];
  const opened = senses.filter(({ number }) => chosen.some((own) => parseInt(own, 10) === number));
  return h("section.part", {}, await concordance({ word: listed.word, sense: chosen.join() || null }, h("h2", {}, "Concordance"), signal, {
    narrowing: senses.length > 1
      ? [groupTabs("Sense", senses, chosen, all("All senses")), groupTabs("Topic", opened.flatMap((sense) => topicsOf(sense)), chosen)]
      : groupTabs("Topic", groupsOf(senses), chosen, all("All topics")),
    actionFor: (line) => (editable && line.sense && isInText(line) ? moveUse(listed, line) : null),
  }));
}

/** The numbers of what a pin names, given the senses and topics that the server lists for it. */
function chosenGroups(asked, pinned, senses) {
  return pinned.flatMap(({ number, topics }) => {
    const isWhole = topics.length === senses.find((own) => own.number === number)?.topics.length;
    return isWhole && !(senses.length === 1 && asked.includes(".")) ? [number] : topics.map((topic) => `${number}.${topic.number}`);
  });
}

function phraseSection(listed) {
  const [button, part] = givePhrase(listed);
  return h("div.teaching", {}, h("p.links", {}, button), part);
}

export async function wordView({ info, signal }) {
  const word = current().get("word") ?? "";
  const asked = current().get("sense");
  const [listed, only] = await Promise.all([
    get("api/senses", { word }, signal),
    asked && get("api/senses", { word, sense: asked, examples: 0 }, signal).catch((error) => ({ error })),
  ]);
  const senses = inUse(listed.senses);
  const context = { listed, editable: info.editable, signal };
  const chosen = chosenGroups(asked, inUse(only?.senses ?? []), senses);
  const heading = [backLink(), h("header.bar.headword", {}, h("h1", { dir: "auto" }, word),
    senses.length > 0 && h("span.quiet", {}, `${counted(senses.length, "sense")} · ${counted(sum(senses.map(({ uses }) => uses)), "use")}`),
    h("span.links", {}, h("a", { href: link("query", { q: word }) }, "Search", h("span.wide", {}, " for this word"))))];
  if (!senses.length) return { title: word, content: [heading, h("p.note", {}, listed.note), await concordanceSection(context, [])] };
  return {
    title: word,
    shown: () => noteSeen(listed),
    content: [
      heading,
      stack(groupsOf(senses).length ? groupsOf(senses) : senses),
      only?.error && h("p.problem", { role: "alert" }, only.error.message),
      h("div.dictionary", {},
        h("div", { "data-key": "senses" }, h("ol", {}, senses.map((sense) => entry(context, sense))),
          info.editable && [phraseSection(listed), editHistory(listed)]),
        h("section.atlas", {}, h("h2", {}, "Map of contexts"),
          h("p.quiet", {}, "Each point is one use, and similar contexts lie close together. Click a point to hold it, and again to open it."),
          later(h("div"), get("api/map", { word }, signal).then(({ points }) => contextMap(points, senses, chosen))))),
      later(h("div"), sharesSection(word, groupsOf(senses), senses.length === 1, signal)),
      await concordanceSection(context, chosen),
    ],
  };
}
