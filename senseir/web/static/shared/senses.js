// How a sense looks, wherever it appears: a colour, a number and a label.

import { h } from "./dom.js";
import { percent } from "./format.js";
import { link } from "./links.js";

const COLOURS = 10;

export const coloured = (number) => (number ? { "--sense": `var(--sense-${((number - 1) % COLOURS) + 1})` } : {});
export const badge = (number, colour = number) => h("span.badge", coloured(colour), number);
export const named = ({ name, label, share }) => name || label || (share === 1 ? "All uses" : "unlabelled");

/** A topic has its sense's colour. Those of a word's only sense take the place of senses, and so have a colour each. */
export const topicOf = (sense, topic, ofOnlySense) => ({ ...topic, name: null, number: `${sense}.${topic.number}`, colour: ofOnlySense ? topic.number : sense });
export const topicsOf = ({ number, topics }, ofOnlySense) => (topics.length > 1 ? topics.map((topic) => topicOf(number, topic, ofOnlySense)) : []);
export const useShare = ({ share }) => h("span.count", {}, percent(share), " of uses");
export const senseTag = (sense) => h("span.sense", {}, badge(sense.number ?? sense.sense, sense.colour), h("bdi", {}, named(sense)));
export const phrasesOf = ({ phrases }, most) => phrases.length > 0 && h("span.phrases", { dir: "auto" }, phrases.slice(0, most).join(" · "));
export const wordPage = (word) => link("word", { word });
export const senseSearch = (word, sense) => link("counted", { q: `${word}#${sense}` });

/** A pin ignores the spaces and punctuation of a name, so hyphens can stand for all that might be read as syntax. */
export const namePin = (word, name) => `${word}#${name.match(/[\p{L}\p{M}\p{N}]+/gu)?.join("-")}`;

/** A named sense is kept when it has lost all its uses. Only an edit has any need of it. */
export const inUse = (senses) => senses.filter(({ share }) => share > 0);

/** A concordance's line may also come from another field. */
export const isInText = ({ source }) => source === "text" || source === "title";

/** Where a use stands in its document. */
export function placeOf(line) {
  const { id, start, word, in_title } = line;
  const place = isInText(line) && { at: start, to: start + Array.from(word).length, in_title: in_title ? 1 : null };
  return link("document", { id, ...place });
}

/** A use of a word, with at most `lead` characters before it. */
export function quoted({ left, word, right, sense }, lead = Infinity) {
  const before = Array.from(left);
  const shortened = before.length > lead ? `… ${before.slice(-lead).join("").replace(/^\S*\s+(?=\S)/, "")}` : left;
  return [shortened, h("mark.use", coloured(sense), word), right];
}

/** A bar in which each sense has its share. */
export const stack = (senses) => h("span.stack", { "aria-hidden": "true" }, senses.map(({ number, colour, share }) =>
  share > 0 && h("span", { ...coloured(colour ?? number), "--share": share })));
