// One document, opened at a use or a passage. Each ambiguous word can be asked for its sense.

import { moreLike } from "./search/hits.js";
import { current, wholeNumber } from "./shared/addresses.js";
import { get } from "./shared/api.js";
import { backLink, group } from "./shared/controls.js";
import { fill, h, later, laterDone, marked } from "./shared/dom.js";
import { fieldTexts, number } from "./shared/format.js";
import { layoutOf } from "./shared/layout.js";
import { link } from "./shared/links.js";
import { badge, coloured, inUse, named, senseSearch, useShare, wordPage } from "./shared/senses.js";
import { moveUse } from "./words/editing.js";
import { noteSeen } from "./words/saving.js";

const LENGTH = 20000; // characters at once

/** `editFor(tag, listed)` gives the controls that move this use, if there are any. */
async function describe(tag, editFor, signal) {
  const listed = await get("api/senses", { word: tag.word, examples: 0 }, signal);
  const [senses, note] = [inUse(listed.senses), listed.note];
  return [
    h("header.bar", {}, h("h2", { dir: "auto" }, tag.word),
      h("span.links", {}, senses.length > 0 && h("a", { href: wordPage(tag.word) }, "Explore this word"))),
    note && h("p.note", {}, note),
    editFor(tag, listed),
    h("ul", {}, senses.toSorted((a, b) => (b.number === tag.sense) - (a.number === tag.sense)).map((sense) => h("li", {},
      h("a", { href: senseSearch(tag.word, sense.number), "aria-current": sense.number === tag.sense && "true", title: "Search this sense", ...coloured(sense.number) },
        badge(sense.number), h("span", {}, named(sense), sense.number === tag.sense && h("span.flag", {}, "here")), useShare(sense))))),
  ];
}

/** The panel that tells the chosen word's senses, and a function that makes a word its button. */
function sensePanel(hint, editFor, signal) {
  const panel = h("aside.meaning", { "aria-live": "polite", onkeydown: ({ key }) => key === "Escape" && close() });
  let selected;

  function close() {
    if (panel.contains(document.activeElement)) selected.focus({ preventScroll: true });
    selected?.removeAttribute("aria-current");
    selected = null;
    fill(panel, h("p.quiet", {}, hint)).classList.remove("open");
  }

  function select(button, tag) {
    if (button === selected) return;
    selected?.removeAttribute("aria-current");
    (selected = button).setAttribute("aria-current", "true");
    fill(panel, h("button.close", { type: "button", "aria-label": "Close", onclick: close }, "×"), later(h("div"), describe(tag, editFor, signal)));
    panel.classList.add("open");
    laterDone().then(() => selected?.scrollIntoView({ block: "nearest" })); // a phone's panel covers the foot of the screen
  }

  close();
  const wordButton = (piece, tag) => h(`span.word${tag.notable ? ".notable" : ""}${tag.sought ? ".sought" : ""}`, {
    role: "button", ...coloured(tag.sense),
    onfocus: ({ target }) => select(target, tag),
    onclick: ({ target }) => select(target, tag),
    onkeydown: ({ key, target }) => (key === "Escape" ? close() : key === "Enter" && select(target, tag)),
  }, piece);
  return { panel, wordButton };
}

/** `first` is the offset at which this piece of the text starts. */
function markedUp(text, first, tags, highlights, wordButton) {
  const size = Array.from(text).length;
  const spans = [...tags.map((tag) => [tag.start, tag.end, tag]), ...highlights]
    .map(([start, end, tag]) => [start - first, end - first, tag])
    .filter(([start]) => start >= 0 && start < size).sort((a, b) => a[0] - b[0]);
  return marked(text, spans, (piece, [start, , tag]) => {
    const shown = tag ? wordButton(piece, tag) : piece;
    const isMatch = highlights.some(([low, high]) => low <= first + start && first + start < high);
    return isMatch ? h(tag ? "mark.use" : "mark", tag && coloured(tag.sense), shown) : shown;
  });
}

/** Return the stretches from `start` to `end`, cut wherever one of the spans begins or ends. */
function stretches(start, end, spans) {
  const edges = spans.flatMap((span) => span.slice(0, 2)).filter((edge) => edge > start && edge < end);
  const cuts = [...new Set([start, ...edges, end])].sort((a, b) => a - b);
  return cuts.slice(1).map((cut, place) => [cuts[place], cut, spans.filter(([low, high]) => low <= cuts[place] && cuts[place] < high)]);
}

/** `blocks` are tables and code, which keep their lines. Each of the `regions` is [start, end, class]. */
function body({ text, tags, highlights }, blocks, regions, wordButton) {
  const characters = Array.from(text);
  const inText = tags.filter((tag) => !tag.in_title);
  function stretch([start, end, own]) {
    const classes = own.map(([, , name]) => name);
    return h(["span", ...classes].join("."), classes.includes("heading") ? { role: "heading", "aria-level": 2 } : {},
      markedUp(characters.slice(start, end).join(""), start, inText, highlights, wordButton));
  }
  return stretches(0, characters.length, blocks).map(([start, end, [block]]) =>
    h(block ? "span.block" : "span", {}, stretches(start, end, regions).map(stretch)));
}

/** Return the spans of the "## " with which Markdown starts a heading. */
function headingMarks({ text, headings }) {
  const characters = Array.from(text);
  return headings.map(([start, end]) => [start, start + characters.slice(start, end).join("").match(/^(#+[ \t]+)?/)[0].length]);
}

function partLinks({ offset, next_offset: next, length }) {
  const part = (start, label) => h("a.button", { href: link("same", { offset: start }) }, label);
  return (offset > 0 || next) && h("nav.pager", { "aria-label": "Parts" },
    offset > 0 ? part(Math.max(offset - LENGTH, 0), "Previous") : h("span"),
    h("span.quiet", {}, `Characters ${number(offset + 1)} to ${number(next ?? length)} of ${number(length)}`),
    next ? part(next, "Next") : h("span"));
}

export async function documentView({ info, signal }) {
  const state = current();
  const asked = Object.fromEntries(["q", "as_you_type", "offset", "at", "in_title", "word", "sense"].map((name) => [name, state.get(name)]));
  const passage = state.get("passage")?.split("-").map(Number);
  const marking = passage ?? (state.has("to") && !asked.in_title ? [wholeNumber("at", 0), wholeNumber("to", 0)] : null);
  if (passage) asked.near = passage[0];
  const found = await get("api/document", { id: state.get("id") ?? "", ...asked, length: LENGTH, tags: true }, signal);
  const { id, title, tags, offset } = found;
  function editFor(tag, listed) {
    if (!info.editable || !tag.sense) return null;
    noteSeen(listed);
    const start = tag.start + (tag.in_title ? 0 : offset);
    const next = link("same", { at: start, to: null, in_title: tag.in_title ? 1 : null });
    const [button, part] = moveUse(listed, { ...tag, id, start }, next);
    return [h("p.facts", {}, "Another sense here?", h("span.links", {}, button)), part];
  }
  const { panel, wordButton } = sensePanel(tags.length
    ? "The most ambiguous words are underlined. Choose one to see its sense here."
    : "No word here has several senses in this collection.", editFor, signal);
  const layout = layoutOf(found.text, found.code);
  const regions = [
    ...found.headings.map((span) => [...span, "heading"]),
    ...headingMarks(found).map((span) => [...span, "markup"]),
    ...layout.wraps.map((span) => [...span, "wrap"]),
  ];
  const isWholeText = marking?.[0] === 0 && marking[1] >= found.length - 1;
  if (marking && !isWholeText) regions.push([marking[0] - offset, marking[1] - offset, "passage"]);
  const reading = group(h("div", {},
    h("h1", { dir: "auto" }, title ? markedUp(title, 0, tags.filter((tag) => tag.in_title), [], wordButton) : id),
    h("div.text", { dir: "auto" }, offset > 0 && "… ", body(found, layout.blocks, regions, wordButton)),
    !found.text.trim() && !offset && h("p.note", {}, "This document has no text.")), ".sought");
  function reveal(isRedrawn) {
    const staysInPassage = passage && !isWholeText && !asked.sense && !asked.at;
    const sought = reading.querySelector(staysInPassage ? ".passage .sought" : ".sought");
    sought?.focus({ preventScroll: true });
    const target = sought ?? reading.querySelector(".passage mark") ?? reading.querySelector(".passage") ?? (!asked.offset && reading.querySelector("mark"));
    const top = target ? target.getBoundingClientRect().top : 0;
    if (!isRedrawn && top > innerHeight * 0.5) scrollBy(0, top - innerHeight * 0.3);
  }
  return {
    title: title || id,
    shown: reveal,
    content: h("div.reading", {},
      h("article", {},
        h("p.bar", {}, backLink(), h("span.links", {}, moreLike(id))),
        reading,
        partLinks(found),
        h("dl.fields", {}, [["id", id], ...fieldTexts(found)].map(([name, text]) => [h("dt", {}, name), h("dd", { dir: "auto" }, text)]))),
      panel),
  };
}
