// How a sense looks, wherever it appears: a colour, a number and a label.

import { address } from "./addresses.js";
import { h } from "./dom.js";

const COLOURS = 10;

export const coloured = (sense) => ({ "--sense": `var(--sense-${((sense - 1) % COLOURS) + 1})` });
export const badge = (sense) => h("span.badge", coloured(sense), sense);
export const named = ({ name, label }) => name || label || "unlabelled";
export const phrasesOf = ({ phrases }, most) => phrases.length > 0 && h("span.phrases", { dir: "auto" }, phrases.slice(0, most).join(" · "));
export const wordPage = (word, sense) => address("word", { word, sense });
export const senseSearch = (word, sense) => address("./", { q: `${word}#${sense}` });

/** Where a use stands in its document. */
export const placeOf = (line) => address("document", { id: line.id, at: line.in_title ? null : line.start });

/** A use of a word, with at most `lead` characters before it. */
export function quoted({ left, word, right, sense }, lead = Infinity) {
  const before = Array.from(left);
  const shortened = before.length > lead ? `… ${before.slice(-lead).join("").replace(/^\S*\s+(?=\S)/, "")}` : left;
  return [shortened, h("mark.use", coloured(sense), word), right];
}
