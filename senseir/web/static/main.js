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
import { counted, number } from "./shared/format.js";
import { leavePlace, notePlace, returnToPlace } from "./shared/place.js";
import { withoutBadSettings } from "./shared/recovery.js";
import { concordanceView } from "./words/concordance.js";
import { rankedView } from "./words/ranked.js";
import { wordView } from "./words/word.js";

// A view takes {info, signal} and returns {title, content, status, shown}. `shown` runs once the content is in the page,
// and is told whether the view has only been drawn again.
const VIEWS = {
  "./": resultsView, compare: compareView, concordance: concordanceView, word: wordView, words: rankedView,
  document: documentView, docs: referenceView,
};
const REFUSALS = [400, 422];
const PATIENCE = 100; // milliseconds for which a new view waits for its slower parts

const [view, box, status, collection] = ["view", "query", "status", "collection"].map((id) => document.getElementById(id));
let loading = new AbortController();
let shownPath, shownAddress;

function fitState({ queries, adopted }) {
  return `${adopted ? "ranking fitted" : "confidence calibrated"} on ${number(queries)} judged queries`;
}

async function load(makeView, signal) {
  try {
    const info = await getInfo(signal);
    fill(collection, `${info.name} · ${counted(info.documents, "document")}`, info.fit && ` · ${fitState(info.fit)}`);
    const draw = () => makeView({ info, signal });
    return await draw().catch((error) => (REFUSALS.includes(error.status) ? withoutBadSettings(draw, error, signal) : Promise.reject(error)));
  } catch (error) {
    return { title: "Error", content: problem(error) };
  }
}

/** `left` is the place in a view that is returned to. While `isTyping`, the box is left alone. A view `isRedrawn` after an edit. */
async function show({ left, isTyping, isRedrawn } = {}) {
  loading.abort();
  const { signal } = (loading = new AbortController());
  const path = currentPath();
  const isHome = path === "./" && !location.search;
  const hadFocus = view.contains(document.activeElement);
  const isSameView = path === shownPath && !left;
  shownAddress = location.pathname + location.search;
  if (!isTyping) box.value = current().get("typed") ?? current().get("q") ?? "";
  view.setAttribute("aria-busy", "true");
  const page = await load(isHome ? homeView : VIEWS[path], signal);
  const needsWholeHeight = Boolean(left) || isRedrawn || (isSameView && hadFocus && document.activeElement.matches("[data-key]"));
  await Promise.race([laterDone(), new Promise((resolve) => needsWholeHeight || setTimeout(resolve, PATIENCE))]);
  if (signal.aborted) return;

  [shownPath, shownAddress] = [path, location.pathname + location.search];
  document.body.classList.toggle("home", isHome);
  document.title = page.title ? `${page.title} · senseir` : "senseir";
  const restore = isSameView && notePlace(view);
  const scrollTop = isRedrawn ? scrollY : 0;
  fill(view, page.content).removeAttribute("aria-busy");
  fill(status, page.status ?? page.title);
  if (!(restore && restore())) {
    if (isHome || hadFocus) (isHome ? box : view).focus({ preventScroll: true });
    scrollTo(0, scrollTop);
  }
  page.shown?.(isRedrawn);
  if (left) returnToPlace(view, left);
}

history.scrollRestoration = "manual";

addEventListener("go", ({ detail: { href, replace, ...manner } }) => {
  const target = new URL(href, location);
  const parts = target.pathname === location.pathname ? history.state?.parts : {};
  leavePlace();
  history[replace || target.href === location.href ? "replaceState" : "pushState"]({ parts }, "", href);
  show(manner);
});

addEventListener("popstate", ({ state }) => {
  if (location.pathname + location.search !== shownAddress) show({ left: state?.left });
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
