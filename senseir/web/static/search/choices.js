// The row of senses or topics above the results.

import { current } from "../shared/addresses.js";
import { get } from "../shared/api.js";
import { alsoLink, group, tabs } from "../shared/controls.js";
import { h } from "../shared/dom.js";
import { number, percent } from "../shared/format.js";
import { link } from "../shared/links.js";
import { badge, coloured, named, phrasesOf, quoted, senseTag, topicOf, wordPage } from "../shared/senses.js";

const LEAD = 34; // characters before the word, so that it shows in a narrow card

export function getChoices(search, signal) {
  return get("api/choices", { ...search, word: current().get("word"), plus: current().getAll("plus") }, signal);
}

/** `plus` lists the words whose "+" came with a pin and was not typed, so that it can go with the pin again. */
function choose({ word, unpinned, adds_plus }, q = unpinned) {
  const others = current().getAll("plus").filter((other) => other !== word);
  return link("refined", { q, word, plus: q !== unpinned && adds_plus ? [...others, word] : others });
}

const pinsOf = ({ word, pins }) => pins.filter((pin) => pin.word === word);

function card(sense, choices, inferred, largest) {
  const isLikely = inferred && inferred.sense === sense.number;
  const pins = pinsOf(choices);
  return h("li", {}, h(`a.choice${isLikely ? ".likely" : ""}${sense.count ? "" : ".empty"}`, {
    href: choose(choices, sense.pinned ? sense.toggled : sense.query),
    title: !sense.pinned ? "Keep only this sense" : pins.length > 1 ? "Leave this sense out" : "Show all senses again",
    "aria-current": sense.pinned && "true",
    "data-key": `sense-${sense.number}`,
    ...coloured(sense.number),
  },
  h("span.choice-head", {}, badge(sense.number),
    sense.pinned && h("span.flag", {}, pins.length > 1 ? "chosen" : "only this"),
    isLikely && h("span.flag", {}, `${percent(inferred.weight)} likely`),
    h("span.count", {}, number(sense.count), h("span.unseen", {}, " results"))),
  h("strong", { dir: "auto" }, named(sense)),
  phrasesOf(sense, 2),
  sense.example && h("span.example", { dir: "auto" }, quoted(sense.example, LEAD)),
  h("span.meter", { "--share": sense.count / largest })),
  pins.length > 0 && !sense.pinned && alsoLink(choose(choices, sense.toggled), `sense ${sense.number}`, `sense-${sense.number}`));
}

/** On a phone the row scrolls sideways. */
export function revealChoice() {
  const card = document.querySelector(".choice[aria-current], .choice.likely");
  card?.closest("ul").scrollBy(card.getBoundingClientRect().left - (innerWidth - card.offsetWidth) / 2, 0);
}

function topicTab(topic, choices) {
  const text = [senseTag(topicOf(topic.sense, topic, !choices.senses.length)), h("span.count", {}, number(topic.count), h("span.unseen", {}, " results"))];
  const isChosen = topic.pinned && !choices.senses.some(({ number, pinned }) => pinned && number === topic.sense);
  const also = pinsOf(choices).length > 0 && !topic.pinned && [choose(choices, topic.toggled), `topic ${topic.sense}.${topic.number}`];
  return { text, title: topic.phrases.join(" · "), href: choose(choices, isChosen ? topic.toggled : topic.query), current: isChosen, also };
}

export function senseRow(choices, results) {
  const { word, words, senses } = choices;
  const topics = choices.topics.filter(({ count, pinned }) => count || pinned);
  const isPinned = pinsOf(choices).length > 0;
  if (!senses.some(({ count }) => count) && !isPinned && topics.length < 2) return null;
  const inferred = !isPinned && results.senses.find((sense) => sense.word === word);
  const largest = Math.max(1, ...senses.map(({ count }) => count));
  const kind = senses.length ? "Senses" : "Topics";
  return h(`section.choices${isPinned ? ".pinned" : ""}`, { "aria-label": `${kind} of ${word}` },
    h("header.bar", {},
      senses.length ? h("h2", {}, "Which ", h("em", {}, word), "?") : h("h2", {}, "Topics of ", h("em", {}, word)),
      words.length > 1 && tabs("Words to narrow", words.map((text) =>
        ({ text, href: link("same", { word: text }), current: text === word }))),
      group(h("span.links", {},
        isPinned && h("a", { href: choose(choices) }, `All ${kind.toLowerCase()}`),
        h("a", { href: wordPage(word) }, "Explore", h("span.wide", {}, " this word"))))),
    senses.length > 0 && group(h("ul", {}, senses.map((sense) => card(sense, choices, inferred, largest)))),
    topics.length > 0 && h("div.topics", {}, tabs("Topics", topics.map((topic) => topicTab(topic, choices)))));
}
