// The search that the address asks for.

import { current } from "../shared/addresses.js";

// The first is the default.
export const MODES = {
  context: ["Context", "Words and senses, then word order, titles and what the best results share"],
  combined: ["Combined", "Words, weighted by how well their senses agree"],
  word: ["Words", "Words alone"],
  sense: ["Senses", "Senses alone"],
  expanded: ["Expanded", "Also related words and documents"],
};
export const [DEFAULT_MODE] = Object.keys(MODES);

/** The API's parameters that decide what matches. Results, counts and choices all send the same ones. */
export function matching() {
  const state = current();
  const [q, like] = [state.get("q") ?? "", state.getAll("like")];
  const isBrowsing = !q.trim() && !like.length;
  // An empty sort is the index's own order. Nearly every document is a little like any other, so those are never sorted.
  const sort = like.length ? null : state.get("sort") || (isBrowsing ? "" : null);
  return {
    q, filter: state.getAll("filter"), like, sort, widen: true, correct: state.get("correct"),
    mode: like.length ? "expanded" : (state.get("mode") ?? DEFAULT_MODE),
    unit: sort === null ? state.get("unit") : null, // only documents can be sorted
  };
}

/** Those and the ones that decide the order. Senses are mixed by default for one ambiguous word, which `choices` promises to tell. */
export async function ranking(search, choices) {
  const asked = current().get("diversify");
  const isOneWord = /^\s*[\p{L}\p{M}]+\s*$/u.test(search.q);
  const mixes = asked ? asked !== "0" : search.mode !== "word" && isOneWord && (await choices).senses.length > 0;
  return { ...search, diversify: mixes && search.sort === null };
}

/** While the visitor types, only the hits themselves also take other endings of the last word. */
export const asTyped = () => (current().has("typed") ? { q: current().get("typed"), as_you_type: true } : {});

export const HIT_DETAILS = { explain: true, days: true };
