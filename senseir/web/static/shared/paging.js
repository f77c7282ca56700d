// Long lists, a page at a time.

import { amend, wholeNumber } from "./addresses.js";
import { group } from "./controls.js";
import { h } from "./dom.js";
import { number } from "./format.js";
import { link } from "./links.js";

const pageLink = (page) => link("same", { page: page > 1 ? page : null });

/** Get the page of a list that the address names, or else the last one. `getPage` takes an offset and returns {total}. */
export async function paged(size, getPage, mostPages = Infinity) {
  const asked = wholeNumber("page", 1);
  let found = await getPage((Math.min(asked, mostPages, 1e9) - 1) * size);
  const last = Math.max(Math.min(Math.ceil(found.total / size), mostPages), 1);
  if (asked > last) {
    found = await getPage((last - 1) * size);
    amend(pageLink(last));
  }
  return { ...found, page: Math.min(asked, last), last };
}

/** Links to the pages of the list with this id: the first, the last, and those near the present one. */
export function pager({ page, last }, list) {
  if (last <= 1) return null;
  const step = (to, text, attributes) =>
    h("a", { href: pageLink(to), "data-key": `page-${text}`, "data-list": list, ...attributes }, text);
  const middle = Math.max(Math.min(page, last - 3), 4);
  const shown = [...new Set([1, middle - 2, middle - 1, middle, middle + 1, middle + 2, last])].filter((own) => own <= last);
  return group(h("nav.pager", { "aria-label": "Pages", "data-key": "pager" },
    page > 1 ? step(page - 1, "Previous", { class: "button" }) : h("span"),
    h("span.numbers", {}, shown.map((own, place) => [
      own > shown[place - 1] + 1 && h("span.quiet", {}, "…"),
      step(own, number(own), { "aria-label": `Page ${own}`, "aria-current": own === page && "page" }),
    ])),
    page < last ? step(page + 1, "Next", { class: "button", rel: "next" }) : h("span")), "[rel=next]");
}
