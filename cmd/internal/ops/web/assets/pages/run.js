// One run: how it ended, what it printed, and what proves that it did its work.

import { get, post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { about, count, date, duration, label, money, now, number } from "../lib/format.js";
import { button } from "../ui/controls.js";
import { body, bullets, card, facts, figures, heading, marked, notice, quote, runLink, when } from "../ui/parts.js";
import { look, stateChip } from "../ui/states.js";
import { cancel, reconcileButton, resumeButton, reviewButton } from "./actions.js";
import { steering } from "./conversation.js";
import { followOutput } from "./output.js";
import { findings } from "./recovery.js";
import { repairCard } from "./repair.js";

/** @import {Completion, Incident, Job, Run} from "../lib/types.js" */

/**
 * @param {import("../shell/routes.js").Visit} visit
 * @returns {import("../shell/routes.js").Page<{run: Incident, paused: boolean}>}
 */
export function runPage(visit) {
  const output = followOutput(visit);
  const composer = steering(visit);
  return {
    title: visit.name,
    async load() {
      /** @type {Incident} */
      const run = await get(`/api/runs/${visit.name}`);
      output.start(hasAgent(run));
      /** @type {{jobs: Job[]}} */
      const { jobs } = run.status === "running" && hasAgent(run) ? await get(`/api/status?job=${run.job}`) : { jobs: [] };
      return { run, paused: jobs.some((job) => job.paused) };
    },
    view: ({ run, paused }) => [
      heading({ title: run.id, crumbs: [["Overview", "/"], [run.job, `/jobs/${run.job}`]], badge: stateChip(paused ? "paused" : run.status), actions: buttons(run, paused) }),
      ending(run),
      headlines(run),
      h("div.columns", null,
        h("div.stack", null, run.repairs.map(repairCard), output.view(composer(run.status === "running" && hasAgent(run)))),
        h("div.stack", null, phases(run), proof(run.summary.completion), attempts(run), details(run))),
    ],
  };
}

/** @param {Run} run */
function hasAgent(run) {
  return run.attempts.length > 0;
}

/** @param {Run} run @param {boolean} paused */
function buttons(run, paused) {
  const path = `/api/runs/${run.id}`;
  const open = run.status === "needs_you" && !run.review?.resolution;
  const partial = run.status !== "running" && run.status !== "succeeded" && run.phases.some((p) => p.status === "completed");
  return [
    run.status === "running" && [
      hasAgent(run) && button(paused ? "Resume" : "Pause", () => post(`${path}/${paused ? "resume" : "pause"}`), { mark: paused ? "play" : "pause" }),
      button("Cancel run", () => cancel(run.id), { mark: "stop", kind: "danger" }),
    ],
    open && [!run.review && reviewButton(run.id), reconcileButton(run)],
    partial && !open && resumeButton(run),
  ];
}

/** @param {Incident} run */
function ending(run) {
  const { tone, mark, text } = look(run.status);
  const { review } = run;
  return [
    run.error && run.status !== "cancelled" && notice({ tone, mark, title: run.stop_reason && run.stop_reason !== "exit" ? `${text}: ${run.stop_reason.replaceAll("_", " ")}` : text },
      quote(run.error), run.status === "needs_you" && !review?.resolution && findings(run)),
    review && notice({ tone: "plain", mark: "check", title: [review.resolution ? `Reconciled as “${label(review.resolution)}” ` : "Reviewed ", when(review.at)] },
      review.note && h("p.soft", null, review.note)),
  ];
}

/** @param {Run} run */
function headlines(run) {
  const { tokens, cached_tokens, cost_usd, actions, turns, incomplete } = run.usage;
  /** @param {number | null} n @param {(n: number | null) => string} format */
  const used = (n, format) => (incomplete && n !== null ? "≥ " : "") + format(n);
  /** @type {Parameters<typeof figures>[0]} */
  const usage = [
    ["Tokens", used(tokens, number), cached_tokens !== null && `and ${number(cached_tokens)} cached`],
    ["Cost", used(cost_usd, money)],
    ["Tool calls", used(actions, number), turns !== null && `in ${count(turns, "turn")}`],
  ];
  /** @type {typeof usage} */
  const exit = [["Exit code", run.exit_code]];
  return figures([
    ["Started", when(run.started_at), run.reason === "due" ? "On schedule" : label(run.reason)],
    run.status === "running" ? ["Running for", about(now() - Date.parse(run.started_at))] : ["Took", duration(run.duration_ms)],
    ...(hasAgent(run) ? usage : run.exit_code === null ? [] : exit),
  ]);
}

/** @param {Run} run */
function phases({ phases, status }) {
  return phases.some((phase) => phase.name !== "phase 1") && card({ title: "Phases" }, h("ol.body.stack.tight", null, phases.map((phase) => {
    const shown = phase.status === "unfinished" && status === "running" ? "running" : phase.status;
    const { tone, mark } = look({ completed: "succeeded", unfinished: "failed", skipped: "disabled" }[shown] ?? shown);
    return marked(tone, mark, phase.name, h("span.faint", null, ` · ${shown}`));
  })));
}

/** @param {Completion} completion */
function proof({ status, evidence, artifacts }) {
  if (status === "accepted") return card({ title: "Proof" }, h("p.body.soft.small", null, "Done, but unproven: walle has only the job's word. Add a ", h("code", null, "proof"), " to its recipe."));
  return evidence.length > 0 && card({ title: "Proof", aside: status === "verified" && h("span.chip.good", null, "Verified by walle") },
    h("ul.body.stack.tight", null,
      evidence.map((e) => marked(e.ok ? "good" : "bad", e.ok ? "check" : "cross", h("code", null, e.check), h("p.faint.small", null, h("span.unseen", null, e.ok ? "Passed: " : "Failed: "), e.detail))),
      artifacts.map((a) => marked("plain", "file", h("code", { title: a.path }, a.path.split("/").at(-1)),
        h("p.faint.small", { title: a.sha256 }, `${count(a.size, "byte")} · SHA-256 ${a.sha256.slice(0, 12)}`)))));
}

/** @param {Run} run */
function attempts({ attempts, changes }) {
  return [
    attempts.length > 0 && card({ title: "Models" }, h("ol.body.stack.tight", null, attempts.map((a) =>
      marked(a.class ? "bad" : "plain", a.class ? "cross" : "spark", a.route, h("span.faint", null, ` · phase ${a.phase}`),
        [a.class && `${label(a.class)}: ${a.error ?? ""}`, ...a.notes].map((note) => note && h("p.faint.small", null, note)))))),
    changes.length > 0 && card({ title: "In its workspace" }, body(bullets(changes))),
  ];
}

/** @param {Run} run */
function details(run) {
  return card({ title: "Details" }, body(facts([
    ["Host", run.host],
    ["Slot", run.slot && date(run.slot)],
    ["Slots missed", run.missed_slots || null],
    ["Event", run.event],
    ["Went on from", run.from && runLink(run.from)],
    ["Started", date(run.started_at)],
    ["Finished", run.finished_at && date(run.finished_at)],
    ["Workspace", run.workspace && h("code", null, run.workspace)],
  ])));
}
