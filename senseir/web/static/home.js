// The page before any query.

import { address, get } from "./addresses.js";
import { counted, h } from "./dom.js";

const SYNTAX = [
  ["word#2", "one sense"], ['"two words"', "a phrase"], ["+word", "required"],
  ["-word", "excluded"], ["wor*", "a prefix"], ["title:word", "in the title"],
];

export async function homeView({ signal, info }) {
  const [{ documents }, { words }] = await Promise.all([info, get("api/ambiguous", {}, signal)]);
  return {
    content: [
      h("h1.lead", {}, `Search ${counted(documents, "document")}${words.length ? ", and choose what your words mean" : ""}.`),
      words.length > 0 && h("p.tries", {}, h("span.quiet", {}, "Try a word with several senses"),
        words.map((q) => h("a.chip", { href: address("./", { q }) }, q))),
      h("dl.syntax", {}, SYNTAX.map(([form, meaning]) => h("div", {}, h("dt", {}, h("code", {}, form)), h("dd", {}, meaning)))),
    ],
  };
}
