// The API's reference, drawn from its OpenAPI description, with examples that are run on this collection.

import { address } from "./shared/addresses.js";
import { get, post } from "./shared/api.js";
import { h, later } from "./shared/dom.js";
import { number } from "./shared/format.js";

const [LONGEST_LIST, LONGEST_TEXT, LONGEST_LINE, CSV_LINES] = [2, 70, 80, 3];

const withCode = (text = "") => text.split("`").map((piece, place) => (place % 2 ? h("code", {}, piece) : piece));

function allowed(schema) {
  const { type, enum: choices, maximum, maxLength } = schema.anyOf?.[0] ?? schema;
  const hasDefault = schema.default !== undefined && String(schema.default);
  return [
    choices?.join(" | ") ?? (type === "array" ? "list" : type),
    maximum < 2 ** 32 && `up to ${number(maximum)}`,
    maxLength && `up to ${number(maxLength)} characters`,
    hasDefault && `default ${schema.default}`,
  ].filter(Boolean).join(", ");
}

/** The parameters of an example call, by operation. */
async function examples({ fields }, signal) {
  const word = (await get("api/ambiguous", {}, signal)).words[0] ?? (await get("api/complete", { prefix: "s" }, signal)).words[0] ?? "crane";
  const id = (await get("api/search", { q: word, k: 1 }, signal)).hits[0]?.id ?? "1";
  const [field = "title", q] = [fields[0], `${word}#1`];
  return {
    search: { q, k: 2 }, choices: { q }, matches: { q, id }, finish: { q: word.slice(0, -1) }, facets: { q, field, k: 2 }, filter: { filter: `${field}=`, k: 2 }, complete: { prefix: word.slice(0, 3) },
    senses: { word, examples: 1 }, concordance: { word, k: 2 }, map: { word, k: 2 }, shares: { word, field, k: 2 },
    document: { id, length: 60 }, tag: { text: `The ${word}` },
    "search.csv": { q, k: 2 }, "concordance.csv": { word }, "shares.csv": { word, field },
    ambiguous: { k: 2 }, search_by_post: { q: { [word]: 2.5 }, k: 2 }, fuse: { q: word, k: 2, rankings: [[[id, 0.9], ["from-another-retriever", 0.7]]] },
    rename_sense: { word, sense: 1, name: "first" }, merge_senses: { word, kept: 1, absorbed: 2 }, split_sense: { word, sense: 1 },
    create_sense: { word, texts: [`An example with ${word}.`] }, move_uses: { word, uses: [{ id }], sense: 2 },
    promote_topic: { word, topic: "1.2" }, preview_move: { word, uses: [{ id }], sense: 2, follow: true },
    move_clusters: { word, clusters: [0], sense: 2 }, undo_sense_edit: { word },
  };
}

/** JSON in which long lists and strings are cut, and short values stay on one line. */
function abridged(value, indent = "") {
  if (typeof value === "string" && value.length > LONGEST_TEXT) return JSON.stringify(`${Array.from(value).slice(0, LONGEST_TEXT).join("")}…`);
  if (value === null || typeof value !== "object") return JSON.stringify(value);
  const inner = `${indent}  `;
  const [open, close] = Array.isArray(value) ? "[]" : "{}";
  const items = Array.isArray(value)
    ? [...value.slice(0, LONGEST_LIST).map((item) => abridged(item, inner)), ...(value.length > LONGEST_LIST ? ["…"] : [])]
    : Object.entries(value).map(([name, item]) => `${JSON.stringify(name)}: ${abridged(item, inner)}`);
  const line = items.join(", ");
  return line.length < LONGEST_LINE ? open + line + close : `${open}\n${inner}${items.join(`,\n${inner}`)}\n${indent}${close}`;
}

/** Read only the start of a download. */
async function firstLines(href, signal) {
  const reader = (await fetch(href, { signal })).body.pipeThrough(new TextDecoderStream()).getReader();
  const { value = "" } = await reader.read();
  await reader.cancel();
  return value.split("\r\n").slice(0, CSV_LINES).join("\n");
}

const shellQuoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

/** An edit is not run, so its answer is made up. */
function answerTo(path, method, { tags = [] }, parameters, signal) {
  const lines = { total: 0, lines: [] };
  const madeUp = path.endsWith("preview_move") ? { named: lines, followers: lines } : { edit: 1, sense: 2 };
  if (tags.includes("edits")) return Promise.resolve(abridged({ notes: ["What the edit does."], ...madeUp, generation: 2 }));
  if (path.endsWith(".csv")) return firstLines(address(path, parameters), signal);
  return (method === "get" ? get : post)(path, parameters, signal).then(abridged);
}

function example(path, method, details, parameters, signal) {
  const href = method === "get" ? address(path, parameters) : path;
  const body = method === "get" ? "" : ` \\\n  -H 'Content-Type: application/json' -d ${shellQuoted(JSON.stringify(parameters))}`;
  const answer = answerTo(path, method, details, parameters, signal);
  return [h("pre.call", {}, `curl ${shellQuoted(new URL(href, location).href)}${body}`), later(h("pre.answer", { tabindex: 0 }), answer)];
}

function operation(path, method, { description, parameters = [], requestBody }, schemas, shown) {
  const body = schemas[requestBody?.content["application/json"].schema.$ref.split("/").pop()];
  const members = Object.entries(body?.properties ?? {}).map(([name, schema]) => ({ name, schema, required: body.required?.includes(name) }));
  const all = [...parameters, ...members];
  return h("section.operation", {},
    h("h2", {}, h("span.flag", {}, method.toUpperCase()), h("code", {}, path)),
    h("p", {}, withCode(description), body && " The body is a JSON object."),
    shown,
    all.length > 0 && h("details", {}, h("summary", {}, "Parameters"), h("dl.fields", {}, all.map(({ name, schema, required }) => [
      h("dt", {}, h("code", {}, name)),
      h("dd", {}, withCode(schema.description), " ", h("span.quiet", {}, required && "required, ", allowed(schema))),
    ]))));
}

export async function referenceView({ info, signal }) {
  const [{ info: about, paths, components }, calls] = await Promise.all([get("openapi.json", {}, signal), examples(info, signal)]);
  return {
    title: "JSON API",
    content: h("article.reference", {},
      h("h1", {}, "JSON API"),
      h("p", {}, about.description, " In an address, write ", withCode("`#` as `%23` and `+` as `%2B`"),
        ". The answers below come from this collection, and are shortened. Their full shapes are in ", h("a", { href: "openapi.json" }, "openapi.json"), "."),
      Object.entries(paths).map(([path, methods]) => Object.entries(methods).map(([method, details]) =>
        operation(path, method, details, components.schemas, example(path.slice(1), method, details, calls[details.operationId] ?? calls[path.replace("/api/", "")], signal))))),
  };
}
