// Narrowing the results by stored fields: the filters that are on, counts by value, dates, and a box for any other.

import { changed, current, go } from "../shared/addresses.js";
import { get } from "../shared/api.js";
import { offerCompletions } from "../shared/completion.js";
import { group } from "../shared/controls.js";
import { fill, h, later, problem } from "../shared/dom.js";
import { number, period } from "../shared/format.js";

const MOST_FIELDS = 9;
const VALUES = 8;
const MORE_VALUES = 100;
const MOST_COMPLETIONS = 6;

const filters = () => current().getAll("filter");
const withFilters = (added, removed = []) =>
  changed({ filter: [...new Set([...filters().filter((own) => !removed.includes(own)), ...added])], page: null });
const check = (filter, signal) => get("api/filter", { filter, k: MOST_COMPLETIONS }, signal);

/** A filter in the address that cannot be read is set aside, and shown in the box with the reason. */
export async function dropUnreadableFilters(signal) {
  const checked = await Promise.all(filters().map((filter) => check(filter, signal)));
  const refused = checked.find(({ error }) => error);
  const filter = checked.filter(({ error }) => !error).map(({ filter }) => filter);
  if (refused) history.replaceState(null, "", changed({ filter }));
  return refused;
}

export function activeFilters() {
  return filters().length > 0 && group(h("p.active", {}, filters().map((filter) =>
    h("a.chip.removable", { href: withFilters([], [filter]), "aria-label": `Remove the filter ${filter}`, "data-key": `remove-${filter}` },
      h("bdi", {}, filter)))));
}

/** A value's link replaces the field's other values, so its count is what the click gives. Its "+" adds it to them. */
function valueItem({ field, replaced }, value, count, filter) {
  const isOn = replaced.includes(filter);
  const text = field.endsWith(".decade") ? `${value}s` : period(String(value));
  return h("li", {},
    h("a.value", { href: isOn ? withFilters([], [filter]) : withFilters([filter], replaced), "aria-current": isOn && "true", "data-key": filter },
      h("bdi", { title: text }, text), h("span.count", {}, number(count))),
    replaced.length > 0 && !isOn &&
      h("a.also", { href: withFilters([filter]), title: `Also show ${text}`, "aria-label": `Also show ${text}`, "data-key": `also-${filter}` }, "+"));
}

/** Two days that become one filter. */
function dateRange({ name, span: [min, max] }) {
  const own = filters().filter((filter) => filter.startsWith(`${name}=`) && /=[\d-]*\.\.[\d-]*$/.test(filter));
  const ends = own[0]?.slice(name.length + 1).split("..") ?? [];
  const inputs = [["From", min], ["To", max]].map(([label, end], place) =>
    h("label", {}, label, h("input", { type: "date", value: ends[place]?.length === 10 ? ends[place] : end, "data-key": `${name}-${label}` })));
  const message = h("div");
  function apply(event) {
    event.preventDefault();
    const [from, to] = [...event.target.elements].map(({ value }) => value);
    if (from && to && from > to) fill(message, problem({ message: "The first day comes after the last." }));
    else go(withFilters(from || to ? [`${name}=${from}..${to}`] : [], own));
  }
  return h("form.dates", { onsubmit: apply, "aria-label": `Range of ${name}` }, inputs,
    h("button.button", { "data-key": `${name}-apply` }, "Apply"), message);
}

function facet(counts, field, box) {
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
          h("a", { href: changed({ more: isLong ? null : field.name }), "data-key": `more-${field.name}` }, isLong ? "Show fewer" : rest)))),
    isDate && dateRange(field));
}

async function facets(search, box, signal) {
  const { fields } = await get("api/fields", {}, signal);
  const shown = [...fields.filter(({ name }) => name !== "title").slice(0, MOST_FIELDS), { name: "title", kind: "text", counted_by: "title" }];
  const count = async (some, k) => (some.length ? (await get("api/facets", { ...search, field: some.map((own) => own.counted_by), k }, signal)).facets : []);
  const long = shown.filter(({ name }) => name === current().get("more"));
  const [all, [more]] = await Promise.all([count(shown, VALUES), count(long, MORE_VALUES)]);
  return shown.map((field, place) => facet(long.includes(field) ? more : all[place], field, box));
}

/** A typed filter is checked first. One that cannot be read, or that no document passes, stays in the box. */
function filterBox(refused, signal) {
  const input = h("input", { id: "filter", value: refused?.filter, placeholder: "field=value", "aria-label": "Add a filter", "aria-describedby": "filter-message", "data-key": "filter" });
  const message = h("div", { id: "filter-message" }, refused && problem({ message: refused.error }));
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

/** The counts come after the results, which do not wait for them. */
export function filterPanel(search, refused, signal) {
  const box = filterBox(refused, signal);
  return h("details.filters", { open: (refused || matchMedia("(min-width: 56rem)").matches) && "", "data-key": "filters" },
    h("summary", {}, "Filters", search.filter.length > 0 && ` (${search.filter.length} on)`),
    box.form,
    later(h("div"), facets(search, box, signal)));
}
