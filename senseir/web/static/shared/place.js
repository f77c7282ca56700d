// Keeping the visitor's place when a view is drawn again.
//
// A control with a `data-key` adjusts the view that it is in. Its twin in the new view gets the focus, at the same
// height on the screen. If it has no twin, the nearest keyed element around it stands in. A control with a
// `data-list` turns the pages of the list with that id, whose start is then brought into view.

const top = (element) => element.getBoundingClientRect().top;

export function notePlace(view) {
  const twin = (key) => [...view.querySelectorAll("[data-key]")].find(({ dataset }) => dataset.key === key);
  const focused = document.activeElement;
  const anchors = [];
  for (let at = focused.dataset.key && focused; view.contains(at || null); at = at.parentElement.closest("[data-key]")) {
    anchors.push({ key: at.dataset.key, height: top(at) });
  }

  const opened = [...view.querySelectorAll("details[data-key][open]")].map(({ dataset }) => dataset.key);
  const wasAtTop = scrollY === 0;

  /** Returns whether the focus was put back. */
  function restore() {
    for (const key of opened) twin(key)?.setAttribute("open", "");
    const anchor = anchors.find(({ key }) => twin(key));
    if (!anchor) return false;
    let target = twin(anchor.key);
    if (!wasAtTop) scrollBy(0, top(target) - anchor.height);
    const list = document.getElementById(focused.dataset.list);
    if (list && top(list) < 0) (target = list).scrollIntoView();
    if (target.tabIndex < 0) target.tabIndex = -1;
    target.focus({ preventScroll: true });
    return true;
  }

  return { isHeld: anchors.length > 0, restore };
}
