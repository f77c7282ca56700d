// Addresses of the page and of the API. All are relative, so a proxy may serve us under any path.

export function address(path, parameters = {}) {
  const query = new URLSearchParams();
  for (const [name, values] of Object.entries(parameters)) {
    for (const value of [values].flat()) if (value !== null && value !== undefined) query.append(name, value);
  }
  return path + (String(query) && `?${query}`);
}

export const current = () => new URLSearchParams(location.search);
export const currentPath = () => location.pathname.split("/").pop() || "./";

/** The present address with some parameters changed. null removes one. */
export function changed(changes, path = currentPath()) {
  const query = current();
  return address(path, { ...Object.fromEntries([...query.keys()].map((name) => [name, query.getAll(name)])), ...changes });
}

export const wholeNumber = (name, lowest) => Math.max(parseInt(current().get(name), 10) || 0, lowest);

export async function get(path, parameters, signal) {
  let response;
  try {
    response = await fetch(address(path, parameters), { signal });
  } catch (error) {
    throw error.name === "AbortError" ? error : new Error("The server does not answer. Is senseir serve still running?");
  }
  if (response.ok) return response.json();
  const { detail } = await response.json().catch(() => ({}));
  throw new Error(detail ?? `The server answered with status ${response.status}.`);
}

export function go(href) {
  dispatchEvent(new CustomEvent("go", { detail: href }));
}
