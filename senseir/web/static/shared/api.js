// Calls to the JSON API. Recent answers are kept until the index changes, so turning a page asks only for that page.

import { address } from "./addresses.js";

const MOST_KEPT = 60;
const kept = new Map();
let keptFor;

async function call(href, options) {
  let response;
  try {
    response = await fetch(href, options);
  } catch (error) {
    throw error.name === "AbortError" ? error : new Error("The server does not answer. Is senseir serve still running?");
  }
  if (response.ok) return response.json();
  const { detail } = await response.json().catch(() => ({}));
  throw Object.assign(new Error(detail ?? `The server answered with status ${response.status}.`), { status: response.status });
}

export async function get(path, parameters, signal) {
  const href = address(path, parameters);
  const answer = kept.get(href) ?? (await call(href, { signal }));
  kept.delete(href);
  kept.set(href, answer);
  if (kept.size > MOST_KEPT) kept.delete(kept.keys().next().value);
  return answer;
}

export function post(path, body, signal) {
  return call(path, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body), signal });
}

/** Every view starts with this call, which notices a new commit. */
export async function getInfo(signal) {
  const info = await call("api/info", { signal });
  if (keptFor !== JSON.stringify(info)) kept.clear();
  keptFor = JSON.stringify(info);
  return info;
}
