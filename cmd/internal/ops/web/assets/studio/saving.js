// What the two editors share: the bar that saves, and the notices of problems and conflicts.

import { h } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { button } from "../ui/controls.js";
import { icon } from "../ui/icons.js";
import { marked, notice, prose } from "../ui/parts.js";
import { toast } from "../ui/toast.js";
import { yaml } from "./source.js";

/** @import {Problem, Source} from "./types.js" */
/** @typedef {import("./draft.js").Draft<Source, any>} AnyDraft */

/** @param {string} path */
export function baseName(path) {
  return path.slice(path.lastIndexOf("/") + 1);
}

/**
 * saveBar stays in sight at the foot of the page.
 * @param {AnyDraft} draft
 * @param {() => void} saved
 * @param {boolean} [isNew] it has no file yet, so it is unsaved even with no changes
 */
export function saveBar(draft, saved, isNew) {
  const { problems } = draft.preview;
  const unsaved = isNew || draft.count > 0;

  async function validate() {
    draft.about.gather?.();
    await draft.load();
    if (!showTrouble(draft)) toast("good", "check", "It is valid", "It was checked with the rest of the folder. Nothing was written.");
  }

  async function save() {
    draft.about.gather?.();
    if (!isNew && !draft.count) return toast("plain", "check", "There is nothing to save");
    if (!(await draft.save())) return showTrouble(draft);
    toast("good", "check", `Saved ${baseName(draft.stored.file)}`);
    saved();
  }

  let state = h("span.good.toned", null, icon("check"), "Valid");
  if (draft.failure) state = h("span.bad.toned", { title: draft.failure }, icon("alert"), "Not checked");
  else if (draft.conflict) state = h("span.warn.toned", null, icon("alert"), "Conflict");
  else if (problems.length) state = h("span.bad.toned", null, icon("alert"), count(problems.length, "problem"));
  return h("div.savebar", { class: unsaved && "unsaved" },
    h("p", { role: "status" }, state, h("span.soft", null, isNew ? "Not saved yet" : unsaved ? count(draft.count, "unsaved change") : "No changes")),
    h("div.cluster", null,
      draft.count > 0 && button("Discard", () => draft.discard(), { kind: "quiet" }),
      button("Validate", validate),
      button("Save", save, { kind: unsaved ? "primary" : "" })));
}

/** showTrouble goes to the first thing that keeps a draft from being saved, and reports whether there is one. @param {AnyDraft} draft */
function showTrouble(draft) {
  draft.visit.redraw();
  if (draft.failure) throw new Error(draft.failure);
  const first = ["#conflict", "[aria-invalid=true]", "#problems"].map((s) => document.querySelector(s)).find(Boolean);
  if (first instanceof HTMLElement) first.focus();
  return draft.conflict || draft.preview.problems.length > 0;
}

/** @param {AnyDraft} draft */
export function conflictNotice(draft) {
  return draft.conflict && h("div", { id: "conflict", role: "alert", tabindex: -1 },
    notice({ tone: "warn", mark: "alert", title: `${baseName(draft.stored.file)} has changed since you opened it` },
      h("p.soft", null, "Nothing was overwritten, and your draft is still here. ",
        draft.opened.yaml === draft.stored.yaml ? "The change is to a secret, or to another recipe in the file." : "This is what changed in the file:"),
      draft.opened.yaml !== draft.stored.yaml && yaml({ ...draft.stored, problems: [] }, draft.opened.yaml, true),
      h("div.cluster", null,
        button("Keep my changes on top", () => draft.rebase(), { kind: "small primary" }),
        button("Discard my draft", () => draft.discard(), { kind: "small" }))));
}

/** @param {Problem} p */
export function problemText(p) {
  return [p.message, p.hint && [". ", prose(p.hint), !p.hint.endsWith("?") && "."]];
}

/** @param {Source} source */
export function problemList({ problems, file }) {
  /** @param {Problem} p */
  const place = (p) => p.line !== null && h("strong", null, p.file === file ? `Line ${p.line}` : `${baseName(p.file)}:${p.line}`, " ");
  return problems.length > 0 && h("ul.items", { id: "problems", tabindex: -1, "aria-label": "Problems" },
    problems.map((p) => marked("bad", "alert", place(p), problemText(p), p.field === null && p.line !== null && h("p.faint.small", null, "If no field here covers this, mend it in an editor."))));
}
