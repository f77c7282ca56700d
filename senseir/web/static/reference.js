// The API's reference, drawn from its OpenAPI description.

import { get } from "./addresses.js";
import { h, number } from "./dom.js";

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

function operation(path, method, { description, parameters = [], requestBody }, schemas) {
  const body = schemas[requestBody?.content["application/json"].schema.$ref.split("/").pop()];
  const members = Object.entries(body?.properties ?? {}).map(([name, schema]) => ({ name, schema, required: body.required.includes(name) }));
  return h("section.operation", {},
    h("h2", {}, h("span.flag", {}, method.toUpperCase()), h("code", {}, path)),
    h("p", {}, withCode(description), body && " The body is a JSON object."),
    h("dl.fields", {}, [...parameters, ...members].map(({ name, schema, required }) => [
      h("dt", {}, h("code", {}, name)),
      h("dd", {}, withCode(schema.description), " ", h("span.quiet", {}, required && "required, ", allowed(schema))),
    ])));
}

export async function referenceView({ signal }) {
  const { info, paths, components } = await get("openapi.json", {}, signal);
  return {
    title: "JSON API",
    content: h("article", {},
      h("h1", {}, "JSON API"),
      h("p", {}, info.description, " The shapes of the answers are in ", h("a", { href: "openapi.json" }, "openapi.json"), "."),
      Object.entries(paths).map(([path, methods]) =>
        Object.entries(methods).map(([method, details]) => operation(path, method, details, components.schemas)))),
  };
}
