// The way from a draft to a run: save, accept, enable, run.

import { get, post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { accept, start } from "../pages/actions.js";
import { button } from "../ui/controls.js";
import { icon } from "../ui/icons.js";
import { toast } from "../ui/toast.js";

/** @import {JobDetail} from "../lib/types.js" */
/** @import {RecipeDraft} from "./fields.js" */
/** @typedef {{detail: JobDetail, accepted: boolean}} Standing */

/** standingOf reads how far a saved job has come. @param {RecipeDraft} draft @returns {Promise<Standing>} */
export async function standingOf({ changes: { name }, stored }) {
  /** @type {JobDetail} */
  const detail = await get(`/api/jobs/${name}?limit=1`);
  const asks = detail.require_acceptance && !stored.problems.length;
  return { detail, accepted: asks && (await get(`/api/jobs/${name}/terms`)).accepted };
}

/** @param {RecipeDraft} draft @param {Standing | null} standing null for a job that is not saved yet */
export function steps(draft, standing) {
  const { name } = draft.changes;
  const { stored } = draft;
  const saved = standing !== null && !draft.count && !stored.problems.length;
  const offered = standing?.detail.actions ?? [];
  const [offInFile, offByCommand] = [stored.fields.enabled === "false", standing?.detail.job.state === "disabled" && offered.includes("enable")];
  const last = standing?.detail.runs[0];

  async function enable() {
    if (offInFile) await post("/api/studio/save", { name, digest: stored.digest, changes: { enabled: "true" } });
    await post(`/api/jobs/${name}/enable`);
    toast("good", "check", `${name} is enabled`);
  }

  const all = [
    { title: "Save", done: saved, note: saved ? "It is in the file" : "Writes the YAML file" },
    { title: "Accept", done: saved && standing.accepted, note: standing?.accepted && saved ? "Its terms are frozen" : "Freezes its terms", verb: "Accept…", act: () => accept(name) },
    { title: "Enable", done: !offInFile && !offByCommand, note: offInFile || offByCommand ? "It is switched off" : "It is switched on", verb: "Enable", act: enable },
    { title: "Run", done: false, note: last ? h("a", { href: `/runs/${last.id}` }, `Last run: ${last.status.replaceAll("_", " ")}`) : "It has not run yet", verb: "Run now", act: () => start(name, "run") },
  ].filter((step) => step.title !== "Accept" || stored.kind === "Automation" || standing?.detail.require_acceptance);
  const current = all.find((step) => !step.done);

  return h("ol.card.steps", { "aria-label": "Steps" }, all.map((step, i) =>
    h("li", { key: step.title, class: step.done && "good", "aria-current": step === current && "step" },
      h("span.mark", null, step.done ? [icon("check"), h("span.unseen", null, "Done: ")] : i + 1),
      h("div", null, h("strong", null, step.title), h("p.faint.small", null, step.note)),
      step === current && step.act && button(step.verb, step.act, { kind: "small primary" }))));
}
