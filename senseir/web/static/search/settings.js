// The search that the address asks for.

import { current } from "../shared/addresses.js";

// The first is the default.
export const MODES = {
  combined: ["Combined", "Words, weighted by how well their senses agree"],
  word: ["Words", "Words alone"],
  sense: ["Senses", "Senses alone"],
  expanded: ["Expanded", "Also related words and documents"],
};
export const [DEFAULT_MODE] = Object.keys(MODES);

/** The API's parameters that decide what matches. Results, counts and choices all send the same ones. */
export function matching() {
  const state = current();
  const like = state.getAll("like");
  const mode = like.length ? "expanded" : (state.get("mode") ?? DEFAULT_MODE);
  return { q: state.get("q") ?? "", filter: state.getAll("filter"), like, mode };
}

/** Those and the ones that decide the order. The engine diversifies only a query that gives no clue to its sense. */
export function ranking() {
  const [state, search] = [current(), matching()];
  return { ...search, diversify: state.has("diversify") ? state.get("diversify") !== "0" : search.mode !== "word" };
}

export const HIT_DETAILS = { explain: true, days: true };
