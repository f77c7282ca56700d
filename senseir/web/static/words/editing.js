// The controls that correct senses, where the server allows it.

import { post } from "../shared/api.js";
import { disclosure } from "../shared/controls.js";
import { fill, h, later } from "../shared/dom.js";
import { counted, number } from "../shared/format.js";
import { badge, namePin, quoted, senseTag } from "../shared/senses.js";
import { edit, editButton, undoButton } from "./saving.js";

const PREVIEWED = 8; // lines of each kind
const LEAD = 50; // characters before the word in such a line

/** Returns {button, part, submit}. `submit` closes the part and makes an edit. */
function panel(text, key, onOpen) {
  const part = h("div.chooser");
  const button = disclosure(text, part, { key, onOpen });
  button.dataset.row = key.split("-")[0];
  function submit(...request) {
    button.click();
    button.focus(); // a long preview may have taken it off the screen
    edit(...request);
  }
  return { button, part, submit };
}

/** A button for each sense other than `own`. `choose` gets the sense, or null for a new one. */
function senseChips(senses, own, choose, offersNew = true) {
  const chip = (content, sense) => h("button.chip", { type: "button", "data-edit": "", onclick: () => choose(sense) }, content);
  return [senses.filter((sense) => sense.number !== own).map((sense) => chip(senseTag(sense), sense)), offersNew && chip("A new sense", null)];
}

function previewedLines(heading, { total, lines }) {
  return [
    h("p", {}, h("b", {}, heading)),
    h("ul", {}, lines.map((line) => h("li.example", { dir: "auto" }, line.sense && badge(line.sense), " ", quoted(line, LEAD))),
      total > lines.length && h("li.quiet", {}, `and ${number(total - lines.length)} more`)),
  ];
}

/** List what a move would change, above the button that makes just that move. */
async function preview(move, target, confirm) {
  const { named, followers, generation } = await post("api/preview_move", { ...move, limit: PREVIEWED });
  const total = named.total + followers.total;
  return [
    previewedLines(`${counted(named.total, "use")} would move.`, named),
    move.follow && previewedLines(`${counted(followers.total, "similar use")} would follow.`, followers),
    h("button.button", { type: "button", "data-edit": "", onclick: () => confirm({ ...move, generation }) },
      total ? `Move ${counted(total, "use")} to ` : "Move later uses to ", target ? senseTag(target) : "a new sense"),
  ];
}

/** The choice of a sense for what `getUses` names. A move that reaches beyond the named uses is previewed first. */
function mover({ word, senses }, own, { button, part, submit }, getUses, next) {
  const shown = h("div.preview", { "aria-live": "polite" });
  const follow = h("input", { type: "checkbox", "data-key": `follow-${button.dataset.key}` });
  const confirm = (move) => submit("move_uses", move, next);
  function choose(target) {
    const move = { word, ...getUses(), sense: target?.number ?? null, follow: follow.checked };
    if (move.uses && !move.follow) return confirm(move);
    fill(shown, later(h("div"), preview(move, target, confirm)));
  }
  part.addEventListener("input", () => fill(shown));
  return [h("label", {}, follow, "Let similar uses follow"), senseChips(senses, own, choose), shown];
}

/** Like the controls below, it returns [button, part], of which the button opens the part. `next` is the address to show afterwards. */
export function moveUse(listed, { id, start, in_title, sense }, next) {
  const own = panel("Move to…", `use-${id}-${in_title}-${start}`);
  return [own.button, fill(own.part, mover(listed, sense, own, () => ({ uses: [{ id, start, in_title }] }), next))];
}

/** Text with quotes or a leading + is a query already. Any other is a list of phrases. */
const asQuery = (text) => (/^\+|["“]/.test(text) ? text : text.split(",").map((phrase) => `"${phrase.trim()}"`).join(" OR "));

export function givePhrase(listed) {
  const own = panel("Give a phrase to a sense…", "phrase");
  const input = h("input.phrase", {
    placeholder: `Phrases with “${listed.word}”, and commas between them`, "aria-label": "Phrases", maxlength: 1000, dir: "auto", "data-key": "phrase-text",
    onkeydown: (event) => event.key === "Enter" && (event.preventDefault(), own.part.querySelector(".chip").focus()),
  });
  const about = h("p.quiet", {}, "Choose the sense to see what would move. The phrase also holds for documents that are added later.");
  return [own.button, fill(own.part, input, about, mover(listed, null, own, () => ({ query: asQuery(input.value.trim() || listed.word) })))];
}

export function moveCluster({ word, senses }, own, cluster) {
  const { button, part, submit } = panel("Move to…", `cluster-${own}-${cluster}`);
  return [button, fill(part, senseChips(senses, own, (target) => submit("move_clusters", { word, clusters: [cluster], sense: target?.number ?? null })))];
}

export const promoteTopic = ({ word }, topic) => editButton("Make a sense", `promote-${topic}`, () => edit("promote_topic", { word, topic }));

function renaming(word, sense) {
  const key = `rename-${sense.number}`;
  const input = h("input", { value: sense.name, maxlength: 100, placeholder: "A short name", "aria-label": `Name of sense ${sense.number}`, "data-key": `${key}-name` });
  const { button, part, submit } = panel("Rename", key, () => input.focus());
  function rename(event) {
    event.preventDefault();
    const name = input.value.trim();
    submit("rename_sense", { word, sense: sense.number, name }, undefined, name && `Search for it as ${namePin(word, name)}.`);
  }
  return [button, fill(part, h("form", { onsubmit: rename }, input, h("button.button", { "data-edit": "" }, "Save")))];
}

function merging(word, senses, absorbed) {
  const { button, part, submit } = panel("Merge into…", `merge-${absorbed}`);
  return [button, fill(part, senseChips(senses, absorbed, (kept) => submit("merge_senses", { word, kept: kept.number, absorbed }), false))];
}

/** Returns [buttons, parts] for renaming, merging and splitting one sense. */
export function senseActions({ word, senses }, sense) {
  const actions = [
    renaming(word, sense),
    senses.length > 1 ? merging(word, senses, sense.number) : [],
    [editButton("Split", `split-${sense.number}`, () => edit("split_sense", { word, sense: sense.number }))],
  ];
  return [actions.map(([button]) => button), actions.map(([, part]) => part)];
}

export function editHistory({ word, edits }) {
  return edits.length > 0 && h("section.history", { "data-key": "history" }, h("h2", {}, "Edits"),
    h("ol", {}, edits.toReversed().map((own) =>
      h("li", {}, h("span", {}, h("b", {}, `Edit ${own.number}: `), h("bdi", {}, own.description)), undoButton(word, own.number)))));
}
