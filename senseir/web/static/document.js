// One document, in which each ambiguous word can be asked for its sense.

import { address, changed, current, get, wholeNumber } from "./addresses.js";
import { asText, fill, h, later, marked, number, percent } from "./dom.js";
import { badge, coloured, named, senseSearch, wordPage } from "./senses.js";

const LENGTH = 20000; // characters at once
const LEAD = 1000; // shown before a word that lies deep in a long text

async function describe({ word, sense: used }, signal) {
  const { senses } = await get("api/senses", { word, examples: 0 }, signal);
  return [
    h("header.bar", {}, h("h2", { dir: "auto" }, word), h("span.links", {}, h("a", { href: wordPage(word) }, "Explore this word"))),
    h("ul", {}, senses.map((sense) => h("li", {},
      h("a", { href: senseSearch(word, sense.number), "aria-current": sense.number === used && "true", title: "Search this sense", ...coloured(sense.number) },
        badge(sense.number), h("span", {}, named(sense), sense.number === used && h("span.flag", {}, "here")), h("span.count", {}, percent(sense.share)))))),
  ];
}

/** The words share one stop for the Tab key, and the arrow keys move among them. */
function wordButtons(panel, signal) {
  const buttons = [];
  let selected;

  function select(button, tag) {
    if (button === selected) return;
    for (const other of [buttons[0], selected]) other?.setAttribute("tabindex", -1);
    selected?.removeAttribute("aria-current");
    (selected = button).setAttribute("aria-current", "true");
    button.setAttribute("tabindex", 0);
    fill(panel, later(h("div"), describe(tag, signal))).classList.add("open");
  }

  return (piece, tag) => {
    const place = buttons.length;
    const button = h("span.word", {
      role: "button", tabindex: place ? -1 : 0, "data-start": !tag.in_title && tag.start, ...coloured(tag.sense),
      onfocus: () => select(button, tag),
      onkeydown: ({ key }) => buttons[place + { ArrowRight: 1, ArrowLeft: -1 }[key]]?.focus(),
    }, piece);
    buttons.push(button);
    return button;
  };
}

function markedUp(text, tags, highlights, button) {
  const matches = new Set(highlights.map(([start]) => start));
  const spans = [...tags.map((tag) => [tag.start, tag.end, tag]), ...highlights].sort((a, b) => a[0] - b[0]);
  return marked(text, spans, (piece, [start, , tag]) => {
    const shown = tag ? button(piece, tag) : piece;
    return matches.has(start) ? h(tag ? "mark.use" : "mark", tag && coloured(tag.sense), shown) : shown;
  });
}

export async function documentView({ signal }) {
  const at = current().has("at") ? wholeNumber("at", 0) : null;
  const offset = at > LENGTH - LEAD ? at - LEAD : wholeNumber("offset", 0);
  const found = await get("api/document", { id: current().get("id") ?? "", q: current().get("q"), offset, length: LENGTH, tags: true }, signal);
  const { id, title, text, tags, fields, next_offset: next } = found;
  const panel = h("aside.meaning", { "aria-live": "polite" },
    h("p.quiet", {}, tags.length ? "Underlined words have several senses in this collection. Choose one to see how it is used here." : "No word here has several senses in this collection."));
  const button = wordButtons(panel, signal);
  const part = (start, label) => h("a.button", { href: changed({ offset: start || null, at: null }) }, label);
  const article = h("article", {},
    h("h1", { dir: "auto" }, title ? markedUp(title, tags.filter((tag) => tag.in_title), [], button) : id),
    h("p.facts", {}, h("bdi", {}, id), h("span.links", {}, h("a", { href: address("./", { like: id }) }, "More like this"))),
    h("div.text", { dir: "auto" }, found.offset > 0 && "… ", markedUp(text, tags.filter((tag) => !tag.in_title), found.highlights, button)),
    (found.offset > 0 || next) && h("nav.pager", { "aria-label": "Parts" },
      found.offset > 0 ? part(Math.max(found.offset - LENGTH, 0), "Previous") : h("span"),
      h("span.quiet", {}, `Characters ${number(found.offset + 1)} to ${number(next ?? found.length)} of ${number(found.length)}`),
      next ? part(next, "Next") : h("span")),
    h("dl.fields", {}, Object.entries(fields).map(([name, value]) => [h("dt", {}, name), h("dd", { dir: "auto" }, asText(value))])));
  return {
    title: title || id,
    content: h("div.reading", {}, article, panel),
    shown: () => (at === null ? article.querySelector("mark .word") : article.querySelector(`[data-start="${at - found.offset}"]`))?.focus({ preventScroll: at === null }),
  };
}
