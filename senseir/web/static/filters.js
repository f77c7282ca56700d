// Narrowing the results by stored fields.

import { changed, current, get, go } from "./addresses.js";
import { h, later, number } from "./dom.js";

const MOST_FIELDS = 9;
const VALUES = 8;

const fieldOf = (filter) => filter.split(/[=<>]/)[0].trim();
const isRange = (filter) => /^[^=]*[<>]|=.*(\d\.\.|\.\.-?\d)/.test(filter);

/** A field takes values or a range, so one kind replaces the other. */
function toggled(filter) {
  const filters = current().getAll("filter");
  const fitting = filters.filter((f) => fieldOf(f) !== fieldOf(filter) || isRange(f) === isRange(filter));
  return changed({ filter: filters.includes(filter) ? filters.filter((f) => f !== filter) : [...fitting, filter], page: null });
}

export function activeFilters() {
  return current().getAll("filter").map((filter) =>
    h("a.chip.removable", { href: toggled(filter), "aria-label": `Remove the filter ${filter}` }, h("bdi", {}, filter)));
}

function facet({ field, values, total }) {
  const isActive = (value) => current().getAll("filter").includes(`${field}=${value}`);
  const sortsNothing = values.every(([value, count]) => count === 1 && !isActive(value));
  if (!values.length || (sortsNothing && (field === "title" || total > VALUES))) return null;
  if (values.every(([value]) => typeof value === "number")) values.sort(([a], [b]) => a - b);
  return h("section.facet", {}, h("h3", {}, field),
    h("ul", {}, values.filter(([value]) => value !== "").map(([value, count]) =>
      h("li", {}, h("a", { href: toggled(`${field}=${value}`), "aria-current": isActive(value) && "true" },
        h("bdi", { title: String(value) }, String(value)), h("span.count", {}, number(count)))))),
    total > values.length && h("p.quiet", {}, `and ${number(total - values.length)} more`));
}

function addFilter(event) {
  event.preventDefault();
  const filter = event.target.elements.filter.value.trim();
  if (filter) go(toggled(filter));
}

/** The counts come after the results, which never wait for them. */
export function filterPanel({ q, filter }, fields, signal) {
  const counted = q ? get("api/facets", { q, filter, field: [...fields.slice(0, MOST_FIELDS), "title"], k: VALUES }, signal) : null;
  return h("details.filters", { open: matchMedia("(min-width: 56rem)").matches && "" },
    h("summary", {}, "Filters"),
    counted && later(h("div"), counted.then(({ facets }) => facets.map(facet))),
    h("form", { onsubmit: addFilter },
      h("input", { name: "filter", placeholder: "Add: field=value", "aria-label": "Add a filter", autocomplete: "off", autocapitalize: "off" }),
      h("p.quiet", {}, "Also ", h("code", {}, "field>=value"), " and ", h("code", {}, "field=low..high"))));
}
