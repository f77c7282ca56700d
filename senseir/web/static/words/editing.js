// Correcting senses, where the server allows it. Each edit is one commit, and a notice then offers to undo it.

import { go } from "../shared/addresses.js";
import { post } from "../shared/api.js";
import { disclosure } from "../shared/controls.js";
import { fill, h } from "../shared/dom.js";
import { senseTag } from "../shared/senses.js";

const notice = document.getElementById("notice");

addEventListener("go", ({ detail }) => detail.replace || fill(notice));

function tell(text, ...actions) {
  fill(notice, h("p", {}, text), actions, h("button.close", { type: "button", "aria-label": "Dismiss", onclick: () => fill(notice) }, "×"));
}

/** `next` is the address to show afterwards. */
async function edit(operation, body, next = location.href) {
  if (notice.hasAttribute("aria-busy")) return; // a double click must not split a sense twice
  notice.setAttribute("aria-busy", "true");
  fill(notice, h("p", {}, "Saving…"));
  const address = location.href;
  try {
    const { notes, edit: number } = await post(`api/${operation}`, body);
    tell(notes.join(" "), number !== null && undoButton(body.word, number));
    go(location.href === address ? next : location.href, { replace: true });
  } catch (error) {
    tell(h("span", { role: "alert" }, error.message));
  }
  notice.removeAttribute("aria-busy");
}

const undoButton = (word, number) =>
  h("button.undo", { type: "button", "data-key": `undo-${number}`, onclick: () => edit("undo_sense_edit", { word, number }) }, "Undo");

/** Returns [button, part]. The part offers the senses other than `own`, and `choose` gets a number, or null for a new sense. */
function senseChooser(text, key, senses, own, choose, offersNew = true) {
  const option = (content, number) => h("button.chip", { type: "button", "data-key": key, onclick: () => choose(number) }, content);
  const part = h("p.chooser", {}, senses.filter(({ number }) => number !== own).map((sense) => option(senseTag(sense), sense.number)),
    offersNew && option("A new sense", null));
  const button = disclosure(text, part);
  button.dataset.key = key;
  return [button, part];
}

export function moveUse(word, senses, { id, start, in_title, sense: own }, next) {
  const move = (sense) => edit("move_uses", { word, uses: [{ id, start, in_title }], sense }, next);
  return senseChooser("Move to…", `move-${id}-${start}`, senses, own, move);
}

export function moveCluster(word, senses, own, cluster) {
  return senseChooser("Move to…", `rename-${own}`, senses, own, (sense) => edit("move_clusters", { word, clusters: [cluster], sense }));
}

/** Returns [buttons, parts] for renaming, merging and splitting one sense. */
export function senseActions(word, senses, { number, name }) {
  const key = `rename-${number}`;
  const input = h("input", { value: name, maxlength: 100, placeholder: "A short name", "aria-label": `Name of sense ${number}`, "data-key": key });
  function rename(event) {
    event.preventDefault();
    edit("rename_sense", { word, sense: number, name: input.value.trim() });
  }
  const form = h("form.chooser", { onsubmit: rename }, input, h("button.button", { "data-key": key }, "Save"));
  const renaming = disclosure("Rename", form, () => input.focus());
  renaming.dataset.key = key;
  const [merging, others] = senses.length > 1
    ? senseChooser("Merge into…", `merge-${number}`, senses, number, (kept) => edit("merge_senses", { word, kept, absorbed: number }), false)
    : [];
  const splitting = h("button", { type: "button", "data-key": `split-${number}`, onclick: () => edit("split_sense", { word, sense: number }) }, "Split");
  return [[renaming, merging, splitting], [form, others]];
}

export function editHistory(word, edits) {
  return edits.length > 0 && h("section.history", { "data-key": "history" }, h("h2", {}, "Edits"),
    h("ol", {}, [...edits].reverse().map(({ number, description }) => h("li", {}, h("span", {}, description), undoButton(word, number)))));
}
