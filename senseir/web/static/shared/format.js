// Numbers, dates and stored values as people read them.

export const number = (value) => value.toLocaleString("en");
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const percent = (share) => (share > 0 && share < 0.005 ? "<1%" : `${Math.round(share * 100)}%`);
export const sum = (values) => values.reduce((total, value) => total + value, 0);

const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");

/** 1987-03-27 becomes 27 Mar 1987, and 1987-03 becomes Mar 1987. Other text stays as it is. */
export function period(text) {
  const [, year, month, day] = /^(\d{4})-(0[1-9]|1[0-2])(?:-(\d\d))?$/.exec(text) ?? [];
  return year ? [Number(day), MONTHS[month - 1], year].filter(Boolean).join(" ") : text;
}

export function asText(value) {
  if (Array.isArray(value)) return value.map(asText).join(", ");
  if (value && typeof value === "object") return Object.entries(value).map(([name, inner]) => `${name}: ${asText(inner)}`).join("; ");
  return String(value ?? "");
}

/** A document's fields as [name, text], without the empty ones. The server has read its dates into `days`. */
export function fieldTexts({ fields, days }) {
  return Object.entries(fields)
    .map(([name, value]) => [name, Object.hasOwn(days, name) ? period(days[name]) : asText(value)])
    .filter(([, text]) => text);
}
