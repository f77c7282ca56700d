// The page before any query.

import { get } from "../shared/api.js";
import { h, later } from "../shared/dom.js";
import { counted } from "../shared/format.js";
import { link } from "../shared/links.js";

const SYNTAX = [
  ["word#1,3", "some senses"], ['"two words"', "a phrase"], ["+word", "required"],
  ["-word", "excluded"], ["wor*", "a prefix"], ["title:word", "in a field"],
  ["a OR (b AND c)", "logic"], ['"two words"~5', "near"], ["=words", "this form only"], ["word^3", "a weight"],
];

export async function homeView({ info, signal }) {
  const tries = get("api/ambiguous", {}, signal).then(({ words }) => words.length > 0 && [
    h("span.quiet", {}, "Try a word with several senses"),
    words.map((q) => h("a.chip", { href: link("counted", { q }) }, q)),
    h("a.more", { href: "words" }, "More words"),
  ]);
  return {
    content: [
      h("h1.lead", {}, `Search ${counted(info.documents, "document")}${info.words_with_senses ? ", and choose what your words mean" : ""}.`),
      later(h("p.tries"), tries),
      h("dl.syntax", {}, SYNTAX.map(([form, meaning]) => h("div", {}, h("dt", {}, h("code", {}, form)), h("dd", {}, meaning)))),
    ],
  };
}
