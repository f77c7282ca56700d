// Sending edits, one at a time and each once. Each is one commit, and a notice then offers to undo it.

import { go } from "../shared/addresses.js";
import { get, getInfo, post } from "../shared/api.js";
import { fill, h } from "../shared/dom.js";

const CONFLICT = 409;

const notice = document.getElementById("notice");
const seen = new Map(); // by word, the state of its senses that the visitor's edits refer to
let queue = Promise.resolve();
let waiting = 0;
let reports = []; // of the edits since the queue was last empty
let wasEditClicked = false;

addEventListener("go", ({ detail }) => detail.replace || fill(notice));

// The second half of a double click must do nothing, even if the edit has put something else under the pointer.
addEventListener("click", (event) => {
  if (event.detail > 1 && wasEditClicked) {
    event.preventDefault();
    event.stopPropagation();
  } else wasEditClicked = Boolean(event.target.closest("[data-edit]"));
}, { capture: true });

/** A commit that leaves this alone, such as an edit of another word, does not make the page stale. */
const stateOf = ({ senses, edits }) => JSON.stringify([
  senses.map(({ number, name, label, topics }) => [number, name, label, topics.map(({ clusters }) => clusters.toSorted())]),
  edits.map(({ number }) => number),
]);

/** Tell which answer of api/senses the visitor now sees. */
export function noteSeen(listed) {
  if (!waiting) seen.set(listed.word, stateOf(listed));
}

async function latest(word) {
  const { generation } = await getInfo();
  return { generation, state: stateOf(await get("api/senses", { word, examples: 0 })) };
}

async function send(operation, body) {
  const { word } = body;
  const { generation, state } = await latest(word);
  if (state !== seen.get(word)) {
    throw Object.assign(new Error(`The senses of “${word}” have changed since this page showed them.`), { status: CONFLICT });
  }
  const answer = await post(`api/${operation}`, { generation, ...body });
  const after = await latest(word).catch(() => ({}));
  if (after.generation === answer.generation) seen.set(word, after.state);
  return answer;
}

/** Resolves to whether the edit was made. `next` is the address to show afterwards, and `advice` joins the notice. */
export function edit(operation, body, next = location.href, advice = "") {
  const address = location.href;
  if (!waiting++) reports = [];
  fill(notice, h("p", {}, "Saving…")).setAttribute("aria-busy", "true");
  return (queue = queue.then(async () => {
    const { notes, edit: number, error } = await send(operation, body).catch((error) => ({ error }));
    const outcome = error?.status === CONFLICT && " Nothing was changed, and the page has been refreshed.";
    reports.push(error
      ? h("p", { role: "alert" }, error.message, outcome)
      : h("p", {}, [...notes, advice].join(" "), number !== null && undoButton(body.word, number)));
    if (!--waiting) {
      fill(notice, h("div", {}, reports), h("button.close", { type: "button", "aria-label": "Dismiss", onclick: () => fill(notice) }, "×"));
      notice.removeAttribute("aria-busy");
      go(location.href === address && !error ? next : location.href, { replace: true, isRedrawn: true });
    }
    return !error;
  }));
}

/** A button that makes its edit once, however often it is pressed before the view is drawn again. */
export function editButton(text, key, makeEdit, attributes) {
  async function press({ currentTarget: button }) {
    if (button.hasAttribute("aria-disabled")) return;
    button.setAttribute("aria-disabled", "true");
    if (!(await makeEdit())) button.removeAttribute("aria-disabled");
  }
  return h("button", { type: "button", "data-key": key, "data-edit": "", onclick: press, ...attributes }, text);
}

export const undoButton = (word, number) => editButton("Undo", `undo-${number}`, () => edit("undo_sense_edit", { word, number }),
  { class: "undo", "aria-label": `Undo edit ${number}` });
