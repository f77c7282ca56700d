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

/** An address with some of its parameters changed. null removes one. */
export function changed(changes, path = currentPath(), query = current()) {
  return address(path, { ...Object.fromEntries([...query.keys()].map((name) => [name, query.getAll(name)])), ...changes });
}

/** The parameters of the results that the visitor is at, or came from. Other views carry them as `from`. */
export function origin() {
  return ["./", "compare"].includes(currentPath()) ? current() : new URLSearchParams(current().get("from") ?? "");
}

export const cameFrom = () => String(origin()) || null;

/** Another search, with the mode, filters and order of the last one. */
export function searchFor(changes, path = "./") {
  const forgotten = { page: null, word: null, plus: null, like: null, from: null, as_you_type: null, correct: null };
  return changed({ ...forgotten, ...changes }, path, origin());
}

export const wholeNumber = (name, lowest) => Math.max(parseInt(current().get(name), 10) || 0, lowest);

/** Get the page of a list that the address names, or else the last one. `getPage` takes an offset and returns {total}. */
export async function paged(size, getPage, mostPages = Infinity) {
  const asked = wholeNumber("page", 1);
  let found = await getPage((Math.min(asked, mostPages, 1e9) - 1) * size);
  const last = Math.max(Math.min(Math.ceil(found.total / size), mostPages), 1);
  if (asked > last) {
    found = await getPage((last - 1) * size);
    history.replaceState(null, "", changed({ page: last > 1 ? last : null }));
  }
  return { ...found, page: Math.min(asked, last), last };
}

/** With `replace`, the present address leaves the history. */
export function go(href, { replace = false, isTyping = false } = {}) {
  dispatchEvent(new CustomEvent("go", { detail: { href, replace, isTyping } }));
}
