// Shows the view that the address names. All state is in the address.

import { documentView } from "./document.js";
import { referenceView } from "./reference.js";
import { searchBox } from "./search/box.js";
import { compareView } from "./search/compare.js";
import { homeView } from "./search/home.js";
import { resultsView } from "./search/results.js";
import { current, currentPath, go } from "./shared/addresses.js";
import { getInfo } from "./shared/api.js";
import { fill, laterDone, problem } from "./shared/dom.js";
import { counted } from "./shared/format.js";
import { notePlace } from "./shared/place.js";
import { concordanceView } from "./words/concordance.js";
import { rankedView } from "./words/ranked.js";
import { wordView } from "./words/word.js";

// A view takes {info, signal} and returns {title, content, status, shown}. `shown` runs once the content is in the page.
const VIEWS = {
  "./": resultsView, compare: compareView, concordance: concordanceView, word: wordView, words: rankedView,
  document: documentView, docs: referenceView,
};
const PATIENCE = 100; // milliseconds for which a new view waits for its slower parts

const [view, box, status, collection] = ["view", "query", "status", "collection"].map((id) => document.getElementById(id));
let loading = new AbortController();
let shownPath, shownAddress;

async function load(makeView, signal) {
  try {
    const info = await getInfo(signal);
    fill(collection, `${info.name} · ${counted(info.documents, "document")}`);
    return await makeView({ info, signal });
  } catch (error) {
    return { title: "Error", content: problem(error) };
  }
}

/** `scrollTop` is given when the visitor comes back to a view, and `isTyping` while the box must be left alone. */
async function show({ scrollTop, isTyping } = {}) {
  loading.abort();
  const { signal } = (loading = new AbortController());
  const path = currentPath();
  const isHome = path === "./" && !location.search;
  const hadFocus = view.contains(document.activeElement);
  const place = path === shownPath && notePlace(view);
  shownAddress = location.pathname + location.search;
  if (!isTyping) box.value = current().get("q") ?? "";
  view.setAttribute("aria-busy", "true");
  const page = await load(isHome ? homeView : VIEWS[path], signal);
  const needsWholeHeight = place.isHeld || scrollTop > 0;
  await Promise.race([laterDone(), new Promise((resolve) => needsWholeHeight || setTimeout(resolve, PATIENCE))]);
  if (signal.aborted) return;

  [shownPath, shownAddress] = [path, location.pathname + location.search];
  document.body.classList.toggle("home", isHome);
  document.title = page.title ? `${page.title} · senseir` : "senseir";
  fill(view, page.content).removeAttribute("aria-busy");
  fill(status, page.status ?? page.title);
  if (!(place && place.restore())) {
    if (isHome || hadFocus) (isHome ? box : view).focus({ preventScroll: true });
    scrollTo(0, 0);
  }
  page.shown?.();
  if (scrollTop !== undefined) scrollTo(0, scrollTop);
}

history.scrollRestoration = "manual";

addEventListener("go", ({ detail: { href, replace, isTyping } }) => {
  history.replaceState({ scrollTop: scrollY }, "");
  if (new URL(href, location).href !== location.href) history[replace ? "replaceState" : "pushState"](null, "", href);
  show({ isTyping });
});

addEventListener("popstate", ({ state }) => {
  if (location.pathname + location.search !== shownAddress) show({ scrollTop: state?.scrollTop });
});

addEventListener("click", (event) => {
  const link = event.target.closest("a[href]");
  if (!link || event.button || event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
  if (Object.hasOwn(VIEWS, link.getAttribute("href").split("?")[0])) {
    event.preventDefault();
    link.focus({ preventScroll: true }); // Safari does not focus what is clicked
    go(link.href);
  }
});

searchBox(box);
show();
