// What each kind of link keeps of the address that it starts from. Every link to a view is made here.

import { address, current, currentPath } from "./addresses.js";

const SEARCH_VIEWS = ["./", "compare"];

/** The parameters of the results that the visitor is at, or came from. Other views carry them as `from`. */
const lastSearch = () => (SEARCH_VIEWS.includes(currentPath()) ? current() : new URLSearchParams(current().get("from") ?? ""));

const only = (...names) => (name) => names.includes(name);
const allBut = (...names) => (name) => !names.includes(name);

// A kind leads to `path`, or stays in this view. It `keeps` some parameters of its `source`, by default this view.
// With `returns`, the new view offers the way back to the results. No kind keeps `typed`, the query with an
// unfinished last word, so each link is for the finished `q`.
const KINDS = {
  // The same list: another of its pages, or more of what stands beside it.
  same: { keeps: allBut("typed") },
  // Another order, filter or sense makes a new list, which starts at its first page.
  refined: { keeps: allBut("typed", "page") },
  compared: { path: "compare", keeps: allBut("typed") },
  uncompared: { path: "./", keeps: allBut("typed") },
  // A new query is searched in the way that the visitor chose. A comparison and a concordance take one themselves.
  query: { path: "./", source: lastSearch, keeps: only("mode", "filter", "sort", "unit", "diversify") },
  requeried: { keeps: allBut("typed", "page", "like", "word", "plus", "correct") },
  // These are about the best hits, which a sort would bury.
  suggested: { path: "./", source: lastSearch, keeps: only("mode", "filter") },
  similar: { path: "./", source: lastSearch, keeps: only("mode", "filter"), returns: true },
  // These show a count, or belong to the whole collection, so nothing may change what they find.
  counted: { path: "./", keeps: only() },
  word: { path: "word", keeps: only(), returns: true },
  concordance: { path: "concordance", keeps: only("filter"), returns: true },
  document: { path: "document", keeps: only(), returns: true },
};

/** The address for a kind of link. In `changes`, null removes a parameter. */
export function link(kind, changes = {}) {
  const { path = currentPath(), source = current, keeps, returns } = KINDS[kind];
  const [kept, search] = [source(), lastSearch()];
  // A chain of "More like this" leads back to the query that began it, so that addresses do not grow.
  const from = (kind === "similar" && search.get("from")) || String(search) || null;
  const parameters = [...kept.keys()].filter(keeps).map((name) => [name, kept.getAll(name)]);
  return address(path, { ...Object.fromEntries(parameters), ...changes, ...(returns && { from }) });
}
