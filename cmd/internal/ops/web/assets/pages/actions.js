// What a person can do to a job or a run. The server says which of them apply.

import { get, post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, label, sentence } from "../lib/format.js";
import { go } from "../shell/router.js";
import { button, field } from "../ui/controls.js";
import { ask } from "../ui/dialog.js";
import { bullets, facts, notice, runLink } from "../ui/parts.js";
import { look } from "../ui/states.js";
import { toast } from "../ui/toast.js";

/** @import {Job, JobDetail, Proposal, Run} from "../lib/types.js" */

/** @type {Record<string, {text: string, mark: import("../ui/icons.js").Icon, act: (job: Job) => unknown}>} */
const actions = {
  accept: { text: "Accept…", mark: "check", act: ({ name }) => accept(name) },
  recheck: { text: "Recheck", mark: "refresh", act: recheck },
  steer: { text: "Steer", mark: "send", act: ({ running }) => go(`/runs/${running}`) },
  probe: { text: "Probe now", mark: "probe", act: ({ name }) => start(name, "probe") },
  run: { text: "Run now", mark: "play", act: ({ name }) => start(name, "run") },
  enable: { text: "Enable", mark: "done", act: ({ name }) => change(name, "enable", "is enabled") },
  cancel: { text: "Cancel run", mark: "stop", act: (job) => (job.running ? cancel(job.running) : drop(job)) },
  disable: { text: "Disable", mark: "off", act: ({ name }) => change(name, "disable", "is disabled") },
};

/** How three buttons that look alike differ. @type {Record<string, string>} */
const hints = {
  "Probe now": "Try the work that failed again. A success puts it back on its schedule.",
  "Run now": "Start a new run, whatever its schedule or breaker says.",
  "Reset breaker": "Put it back on its schedule, without running it.",
};

/** jobButtons offers all that can be done, the most pressing first. @param {JobDetail} detail */
export function jobButtons({ job, actions: offered }) {
  return Object.entries(actions).filter(([name]) => offered.includes(name)).map(([name, { text, mark, act }], i) => {
    if (name === "enable" && job.state !== "disabled") text = "Reset breaker"; // which is all that enabling it would do
    if (name === "cancel" && !job.running) text = "Drop waiting work";
    return h("span", { key: name, title: hints[text] }, button(text, () => act(job), { mark, kind: i === 0 && name !== "disable" ? "primary" : "" }));
  });
}

/** start runs or probes a job. @param {string} name @param {"run" | "probe"} how @param {{from?: string}} [options] */
export async function start(name, how, options) {
  const { run, waiting } = await post(`/api/jobs/${name}/${how}`, options);
  if (run) toast("info", "play", ["Started ", runLink(run)]);
  else toast("plain", "clock", `${name} is waiting to start`, sentence(waiting ?? ""));
}

/** resumeButton offers the phases that a run did not complete. @param {Run} run */
export function resumeButton({ id, job }) {
  const open = () => ask({ title: `Go on from ${id}?`, verb: "Run what is left", submit: () => start(job, "run", { from: id }) },
    h("p.soft", null, "A new run keeps this one's completed phases, its workspace and its event, and does the rest."));
  return button("Go on from here…", open, { mark: "play" });
}

/** @param {string} name @param {string} verb @param {string} outcome */
async function change(name, verb, outcome) {
  await post(`/api/jobs/${name}/${verb}`);
  toast("good", "check", `${name} ${outcome}`);
}

/** @param {Job} job */
export async function recheck({ name }) {
  /** @type {JobDetail} */
  const { job } = await post(`/api/jobs/${name}/recheck`);
  if (job.running) toast("info", "play", ["Started ", runLink(job.running)], "Only a run can tell whether it has what it needs.");
  else if (job.state === "needs_setup") toast(look(job.state).tone, "setup", `${name} still needs setup`, job.last_error);
  else toast("good", "check", `${name} has what it needs`, `${sentence(job.then)}.`);
}

/** @param {Job} job */
function drop({ name, pending_events }) {
  ask({ title: `Drop ${pending_events ? count(pending_events, "waiting event") : "the waiting run"}?`, verb: "Drop", submit: () => post(`/api/jobs/${name}/cancel`) },
    h("p.soft", null, `${name} will not run for what is dropped.`));
}

/** cancel names the run, so that it cannot hit a later one. @param {string} id */
export function cancel(id) {
  ask({ title: `Cancel ${id}?`, verb: "Cancel the run", submit: () => post(`/api/runs/${id}/cancel`) },
    h("p.soft", null, "walle ends its processes. What it has already done is not undone, and this does not count as a failure."));
}

/** accept shows a job's terms, and freezes exactly those. @param {string} name */
export async function accept(name) {
  /** @type {Proposal} */
  const { digest, terms, changes, notes } = await get(`/api/jobs/${name}/terms`);
  async function submit() {
    await post(`/api/jobs/${name}/accept`, { digest });
    toast("good", "check", `${name} is accepted`);
  }
  const sections = [...new Set(terms.map((t) => t.section))];
  ask({ title: `Accept ${name}`, verb: "Accept these terms", submit },
    h("p.soft", { tabindex: -1, autofocus: true }, "It will run unattended on these terms. If any of them changes, it stops until you accept it again."),
    changes.length > 0 && section("Changed since you last accepted it",
      changes.map((c) => [c.name, [c.was && h("del", null, c.was), c.now && h("ins", null, c.now)]])),
    notes.length > 0 && notice({ tone: "plain", mark: "info", title: "Worth knowing" }, bullets(notes)),
    sections.map((s) => section(label(s), terms.filter((t) => t.section === s).map((t) => [t.name, t.value || "none"]))));
}

/** @param {string} title @param {Parameters<typeof facts>[0]} pairs */
function section(title, pairs) {
  return h("section.terms.stack.tight", null, h("h3", null, title), facts(pairs));
}

/** reviewButton asks nothing first, as a review changes nothing outside walle. @param {string} id */
export function reviewButton(id, kind = "") {
  async function review() {
    await post("/api/automations/review", { execution_id: id });
    toast("good", "check", `${id} is marked as reviewed`);
  }
  return button("Mark reviewed", review, { kind, name: `Mark reviewed: ${id}` });
}

const resolutions = [
  ["completed", "It did its work", "The interrupted phase took effect."],
  ["not_fired", "It did nothing", "You found no effect of it."],
  ["cancel", "It no longer matters", "Whatever it did can stay as it is."],
];

/** @param {Run} run */
export function reconcileButton({ id }) {
  /** @param {FormData} form */
  async function submit(form) {
    await post(`/api/runs/${id}/reconcile`, Object.fromEntries(form));
    toast("good", "check", `${id} is reconciled`);
  }
  const open = () => ask({ title: `Reconcile ${id}`, verb: "Record finding", submit },
    h("p.soft", null, "This records what you found, and lifts any hold. It never runs the work again."),
    h("fieldset.stack.tight", null, h("legend", null, "What did you find?"), resolutions.map(([value, text, help]) =>
      h("label.choice", null, h("input", { type: "radio", name: "resolution", value, required: true }),
        h("span", null, h("strong", null, text), h("span.soft.small", null, help))))),
    field("Note", h("textarea", { name: "note", rows: 2, required: true, placeholder: "What you checked, and what you saw" })));
  return button("Reconcile…", open, { kind: "primary", name: `Reconcile ${id}` });
}
