// Keeping the visitor's place when a view is drawn again, or is returned to.
//
// A control with a `data-key` adjusts the view that it is in. Its twin in the new view gets the focus, at the same
// height on the screen. If it has no twin, the control with the same `data-row` in a neighbouring row stands in, or
// else the nearest keyed element around it. A control with a `data-list` leads to the list with that id, whose start
// is then brought into view.

const top = (element) => element.getBoundingClientRect().top;
const twin = (view, key) => [...view.querySelectorAll("[data-key]")].find(({ dataset }) => dataset.key === key);

/** What is open or chosen within a view is kept with its step in the history. */
export const recall = (key) => history.state?.parts?.[key];
export const remember = (key, value) =>
  history.replaceState({ ...history.state, parts: { ...history.state?.parts, [key]: value } }, "");

function focus(element) {
  if (element.tabIndex < 0) element.tabIndex = -1;
  element.focus({ preventScroll: true });
}

function anchorsOf(view, focused) {
  const anchors = [];
  for (let at = focused.dataset.key && focused; view.contains(at || null); at = at.parentElement.closest("[data-key]")) {
    const row = at.dataset.row && at.closest("li");
    const neighbours = row ? [row.nextElementSibling, row.previousElementSibling] : [];
    const standIns = neighbours.map((other) => other?.querySelector(`[data-row=${at.dataset.row}]`));
    anchors.push(...[at, ...standIns].filter(Boolean).map(({ dataset }) => ({ key: dataset.key, height: top(at) })));
  }
  return anchors;
}

/** Call it just before the view is replaced. The function that it returns says whether the focus was put back. */
export function notePlace(view) {
  const focused = document.activeElement;
  const anchors = anchorsOf(view, focused);
  const drafts = [...view.querySelectorAll(".chooser:not([hidden]) input")];
  const wasAtTop = scrollY === 0;

  return function restore() {
    for (const { dataset, value, checked } of drafts) Object.assign(twin(view, dataset.key) ?? {}, { value, checked });
    const anchor = anchors.find(({ key }) => twin(view, key));
    if (!anchor) return false;
    let target = twin(view, anchor.key);
    if (!wasAtTop) scrollBy(0, top(target) - anchor.height);
    const list = document.getElementById(focused.dataset.list);
    if (list && (top(list) < 0 || top(list) > top(target))) (target = list).scrollIntoView();
    focus(target);
    return true;
  };
}

/** Store the place with the step in the history that is being left. */
export function leavePlace() {
  const { dataset, href } = document.activeElement;
  history.replaceState({ ...history.state, left: { scrollTop: scrollY, key: dataset.key, href } }, "");
}

export function returnToPlace(view, { scrollTop, key, href }) {
  const target = twin(view, key) ?? [...view.querySelectorAll("a")].find((own) => own.href === href);
  if (target) focus(target);
  scrollTo(0, scrollTop);
}
