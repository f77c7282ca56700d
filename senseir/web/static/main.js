// Shows the view that the address names. All state is in the address.

import { address, changed, current, currentPath, get, go } from "./addresses.js";
import { compareView } from "./compare.js";
import { offerCompletions } from "./completion.js";
import { documentView } from "./document.js";
import { counted, fill, h, problem } from "./dom.js";
import { activeFilters } from "./filters.js";
import { homeView } from "./home.js";
import { referenceView } from "./reference.js";
import { searchView } from "./search.js";
import { wordView } from "./word.js";

// A view returns {title, content, status, shown}. `shown` runs once the content is in the page.
const VIEWS = { "./": searchView, word: wordView, document: documentView, compare: compareView, docs: referenceView };

const [view, box, status, collection] = ["view", "query", "status", "collection"].map((id) => document.getElementById(id));
let loading = new AbortController();
let shownAddress;

async function load(makeView, signal) {
  const info = get("api/info", {}, signal);
  try {
    const [{ name, documents }, page] = await Promise.all([info, makeView({ signal, info })]);
    fill(collection, `${name} · ${counted(documents, "document")}`);
    return page;
  } catch (error) {
    return { title: "Error", content: [problem(error), h("p.active", {}, activeFilters())] };
  }
}

async function show(scrollTop) {
  loading.abort();
  const { signal } = (loading = new AbortController());
  const isHome = currentPath() === "./" && !current().get("q")?.trim() && !current().has("like");
  const focused = view.contains(document.activeElement) ? document.activeElement : null;
  shownAddress = location.pathname + location.search;
  box.value = current().get("q") ?? "";
  view.setAttribute("aria-busy", "true");
  const page = await load(isHome ? homeView : VIEWS[currentPath()], signal);
  if (signal.aborted) return;

  document.body.classList.toggle("home", isHome);
  document.title = page.title ? `${page.title} · senseir` : "senseir";
  fill(view, page.content).removeAttribute("aria-busy");
  fill(status, page.status ?? page.title);
  // A control with a key adjusts the view that it is in, so it keeps the focus, and the page stays put.
  const twin = [...view.querySelectorAll("[data-key]")].find(({ dataset }) => dataset.key === focused?.dataset.key);
  (twin ?? (isHome ? box : focused && view))?.focus({ preventScroll: true });
  if (!twin) scrollTo(0, 0);
  page.shown?.();
  if (scrollTop !== undefined) scrollTo(0, scrollTop);
}

addEventListener("go", ({ detail: href }) => {
  history.replaceState({ scrollTop: scrollY }, "");
  if (new URL(href, location).href !== location.href) history.pushState(null, "", href);
  show();
});

addEventListener("popstate", ({ state }) => {
  if (location.pathname + location.search !== shownAddress) show(state?.scrollTop);
});

addEventListener("click", (event) => {
  const link = event.target.closest("a");
  if (!link || event.button || event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
  if (Object.hasOwn(VIEWS, link.getAttribute("href").split("?")[0])) {
    event.preventDefault();
    link.focus({ preventScroll: true }); // Safari does not focus what is clicked
    go(link.href);
  }
});

addEventListener("keydown", (event) => {
  if (event.key === "/" && !event.target.matches("input, select")) {
    event.preventDefault();
    box.focus();
    box.select();
  }
});

box.form.addEventListener("submit", (event) => {
  event.preventDefault();
  const q = box.value.trim();
  const keepsSettings = q && ["./", "compare"].includes(currentPath());
  go(keepsSettings ? changed({ q, page: null, word: null, like: null }) : address("./", { q: q || null }));
});

offerCompletions(box, document.getElementById("completions"));
show();
