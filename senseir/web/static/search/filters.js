// Narrowing results or a concordance by stored fields: the filters that are on, counts by value, dates, and a box for any other.

import { current, go } from "../shared/addresses.js";
import { get } from "../shared/api.js";
import { offerCompletions } from "../shared/completion.js";
import { alsoLink, group } from "../shared/controls.js";
import { fill, h, later, problem } from "../shared/dom.js";
import { number, period } from "../shared/format.js";
import { link } from "../shared/links.js";
import { recall, remember } from "../shared/place.js";

const MOST_FIELDS = 9;
const VALUES = 8;
const MORE_VALUES = 100;
const MOST_COMPLETIONS = 6;

const filters = () => current().getAll("filter");
const withFilters = (added, removed = []) =>
  link("refined", { filter: [...new Set([...filters().filter((own) => !removed.includes(own)), ...added])] });
const check = (filter, signal) => get("api/filter", { filter, k: MOST_COMPLETIONS }, signal);

export function activeFilters() {
  return filters().length > 0 && group(h("p.active", {}, filters().map((filter) =>
    h("a.chip.removable", { href: withFilters([], [filter]), "aria-label": `Remove the filter ${filter}`, "data-key": `remove-${filter}` },
      h("bdi", {}, filter)))));
}

/** A value's link replaces the field's other values, so its count is what the click gives. Its "+" adds it to them.
 * A bound or another period of the field must hold as well as the value, so nothing can be added to those. */
function valueItem({ field, replaced }, value, count, filter) {
  const isOn = replaced.includes(filter);
  const text = field.endsWith(".decade") ? `${value}s` : period(String(value));
  return h("li", {},
    h("a.value", { href: isOn ? withFilters([], [filter]) : withFilters([filter], replaced), "aria-current": isOn && "true", "data-key": filter },
      h("bdi", { title: text }, text), h("span.count", {}, number(count))),
    replaced.length > 0 && !isOn && replaced.every((own) => own.startsWith(`${field}=`)) && alsoLink(withFilters([filter]), text, filter));
}

/** The first and last day that a field's filters allow: the ends of a range, or else those of the documents that pass. */
async function heldDays({ name, kind, span }, filter, signal) {
  if (kind !== "date" || !filter.length) return span;
  const range = filter.length === 1 && /^[^!]+=(\d{4}-\d\d-\d\d)?\.\.(\d{4}-\d\d-\d\d)?$/.exec(filter[0]);
  if (range) return range.slice(1);
  const { fields } = await get("api/fields", { filter }, signal);
  return fields.find((own) => own.name === name)?.span ?? [];
}

/** Two days that become one filter, in place of the field's others. */
function dateRange({ name }, replaced, days) {
  const inputs = ["From", "To"].map((label, place) =>
    h("label", {}, label, h("input", { type: "date", value: days[place], "data-key": `${name}-${label}` })));
  const message = h("div");
  function apply(event) {
    event.preventDefault();
    const [from, to] = [...event.target.elements].map(({ value }) => value);
    if (from && to && from > to) fill(message, problem({ message: "The first day comes after the last." }));
    else go(withFilters(from || to ? [`${name}=${from}..${to}`] : [], replaced));
  }
  return h("form.dates", { onsubmit: apply, "aria-label": `Range of ${name}` }, inputs,
    h("button.button", { "data-key": `${name}-apply` }, "Apply"), message);
}

function facet(counts, field, held, box) {
  const { values, filters: expressions, replaced, total } = counts;
  const rows = values.map(([value, count], place) => [value, count, expressions[place]]).filter(([value]) => value !== "");
  const sortsNothing = !replaced.length && rows.every(([, count]) => count === 1) && (field.name === "title" || total > VALUES);
  const isDate = field.kind === "date" && field.span;
  if (!isDate && (!rows.length || sortsNothing)) return null;
  if (field.kind !== "text") rows.sort(([a], [b]) => (a < b ? -1 : 1));
  const isLong = current().get("more") === field.name;
  const rest = `and ${number(total - values.length)} more`;
  return h("section.facet", { "data-key": `facet-${field.name}` }, h("h3", {}, field.name),
    group(h("ul", {}, rows.map((row) => valueItem(counts, ...row)),
      h("li.links", {},
        isLong && total > values.length && h("button", { type: "button", onclick: () => box.begin(`${counts.field}=`) }, rest),
        (isLong || total > values.length) &&
          h("a", { href: link("same", { more: isLong ? null : field.name }), "data-key": `more-${field.name}` }, isLong ? "Show fewer" : rest)))),
    isDate && dateRange(field, replaced, held));
}

async function facets(search, box, signal) {
  const { fields } = await get("api/fields", {}, signal);
  const shown = [...fields.filter(({ name }) => name !== "title").slice(0, MOST_FIELDS), { name: "title", kind: "text", counted_by: "title" }];
  const count = async (some, k) => (some.length ? (await get("api/facets", { ...search, field: some.map((own) => own.counted_by), k }, signal)).facets : []);
  const long = shown.filter(({ name }) => name === current().get("more"));
  const [all, [more]] = await Promise.all([count(shown, VALUES), count(long, MORE_VALUES)]);
  return Promise.all(shown.map(async (field, place) =>
    facet(long.includes(field) ? more : all[place], field, await heldDays(field, all[place].replaced, signal), box)));
}

/** A typed filter is checked first. One that cannot be read, or that no document passes, stays in the box. */
function filterBox(signal) {
  const input = h("input", { id: "filter", placeholder: "field=value", "aria-label": "Add a filter", "aria-describedby": "filter-message", "data-key": "filter" });
  const message = h("div", { id: "filter-message" });
  const form = h("form.filter-box", { onsubmit: add }, h("h3", {}, "Add a filter"), h("div", {}, input), message,
    h("p.quiet", {}, "Also ", ["a!=b", "a>=5", "a=1..9", "a^=start"].map((form, place) => [place > 0 && ", ", h("code", {}, form)])));
  const offer = offerCompletions(input, async (typed, asking) => (await check(typed, asking)).completions.map(({ expression, documents }) =>
    ({ value: expression, content: [h("bdi", {}, expression), h("span.count", {}, number(documents))] })));
  input.addEventListener("click", offer);
  input.addEventListener("input", () => fill(message));

  function begin(text) {
    input.value = text;
    input.focus();
    offer();
  }

  async function add(event) {
    event.preventDefault();
    const typed = input.value.trim();
    if (!typed || typed.endsWith("=")) return offer();
    const { error, meant, documents, notes } = await check(typed, signal).catch(({ message }) => ({ error: message }));
    if (meant || documents) return go(withFilters([meant ?? typed]));
    fill(message, problem({ message: error ?? notes.join(" ") }));
  }

  return { form, begin };
}

/** The counts come after the list, which does not wait for them. `count` is the list's length, in words.
 * A panel that `isAside` stands open beside the list on a wide screen. Any other opens above it, under a bar that stays in view. */
export function filterPanel(search, count, signal, { isAside } = {}) {
  const box = filterBox(signal);
  const counts = h("div.facets");
  const isOpen = recall("filters") || (isAside && matchMedia("(min-width: 56rem)").matches);
  const load = () => later(counts, facets(search, box, signal));
  function toggle({ currentTarget: summary }) {
    const opens = !summary.parentElement.open;
    remember("filters", opens);
    if (opens && !counts.hasChildNodes()) load();
    if (!opens) requestAnimationFrame(() => summary.scrollIntoView({ block: "nearest" }));
  }
  return h(`details.filters${isAside ? ".aside" : ""}`, { open: Boolean(isOpen) && "", "data-key": "filters" },
    h("summary", { onclick: toggle }, h("span", {}, "Filters", search.filter.length > 0 && ` (${search.filter.length} on)`), h("b", {}, count)),
    box.form,
    !isAside && h("p.note", {}, "The counts are of documents."),
    isOpen ? load() : counts);
}
