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
const PASSED_ON = ["unit", "as_you_type", "correct"];

/** The API's parameters that decide what matches. Results, counts and choices all send the same ones. */
export function matching() {
  const state = current();
  const like = state.getAll("like");
  const mode = like.length ? "expanded" : (state.get("mode") ?? DEFAULT_MODE);
  const q = state.get("q") ?? "";
  const isBrowsing = !q.trim() && !like.length;
  const sort = state.get("sort") ?? (isBrowsing ? "" : null); // an empty one is the index's own order
  return { q, filter: state.getAll("filter"), like, mode, sort, widen: true, ...Object.fromEntries(PASSED_ON.map((name) => [name, state.get(name)])) };
}

/** Those and the ones that decide the order. Senses are mixed by default for one ambiguous word, which `choices` promises to tell. */
export async function ranking(choices) {
  const [asked, search] = [current().get("diversify"), matching()];
  const isOneWord = /^\s*[\p{L}\p{M}]+\s*$/u.test(search.q);
  const mixes = asked ? asked !== "0" : search.mode !== "word" && isOneWord && (await choices).senses.length > 0;
  return { ...search, diversify: mixes && search.sort === null };
}

export const HIT_DETAILS = { explain: true, days: true };
