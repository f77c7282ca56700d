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
export const wholeNumber = (name, lowest) => Math.max(parseInt(current().get(name), 10) || 0, lowest);

/** Correct the address of the view that is being drawn. */
export const amend = (href) => history.replaceState(history.state, "", href);

/** With `replace`, the present address leaves the history. The other options are those of `show` in main.js. */
export function go(href, options = {}) {
  dispatchEvent(new CustomEvent("go", { detail: { href, ...options } }));
}
