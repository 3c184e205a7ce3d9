// The recipe form. It shows the common keys, and the others stay as the file has them.

import { h } from "../lib/dom.js";
import { button } from "../ui/controls.js";
import { body, bullets, card, notice, prose } from "../ui/parts.js";

/** @import {Child} from "../lib/dom.js" */
/** @import {Fields} from "./fields.js" */

const code = { class: "code", spellcheck: "false", autocapitalize: "off" };

/** @param {...Child} children */
const row = (...children) => h("div.fields", null, children);

/** @param {Fields} f @param {string[]} jobs the names of those that there are */
export function form(f, jobs) {
  return [
    card({ title: "Job" }, body(
      f.draft.changes.template && f.text("name", "Name", "It names the file too.", { ...code, placeholder: "nightly-report" }),
      f.text("description", "Description"))),
    card({ title: "When" }, body(trigger(f, jobs))),
    card({ title: "What" }, body(tasks(f))),
    f.has("workspace") && card({ title: "Where" }, body(workspace(f))),
    card({ title: "Ceilings" }, body(f.has("budget") ? budget(f) : f.text("timeout", "Timeout", "Such as 10m, or none.", code), ends(f))),
  ];
}

/** @param {Fields} f @param {string[]} jobs */
function trigger(f, jobs) {
  const type = f.get("trigger");
  /** @type {[string, string][]} */
  const types = [["schedule", "On a schedule"], ["after", "After another job"], ["manual", "Only when I run it"]];
  if (f.draft.opened.kind === "Automation") types.splice(2, 0, ["file", "From a file"], ["page", "From a web page"], ["webhook", "From a webhook"]);
  const replaced = type !== f.draft.opened.fields.trigger;
  return [
    f.choice("trigger", "Starts", types, replaced && "This replaces the whole of the old trigger."),
    type === "schedule" && row(
      f.text("schedule", "Schedule", prose("cron fields, or `every 15m`."), code),
      f.text("timezone", "Time zone", "Such as Europe/Oslo.", { placeholder: "Default" })),
    type === "after" && [
      f.text("after", "Job", "It runs after each success of that job.", { ...code, list: "job-names" }),
      h("datalist", { id: "job-names" }, jobs.map((value) => h("option", { value })))],
    (type === "file" || type === "page") && watch(f, type),
    type === "webhook" && [
      replaced && grant("Whoever holds the secret can start this job, and hand it data."),
      f.text("secret_env", "Secret's variable", prose("its name, not the secret. With none, only `walle trigger` can hand in an event."), { ...code, placeholder: "HOOK_SECRET" })],
  ];
}

/** @param {Fields} f @param {string} type */
function watch(f, type) {
  const test = f.get("watch_for");
  return [
    f.text("watch", type === "file" ? "Path" : "URL", null, { ...code, placeholder: type === "file" ? "~/inbox/orders.csv" : "https://example.com/status" }),
    row(
      f.choice("watch_for", "Runs when it", [["changed", "Changes"], ["exists", "Appears"], ["contains", "Starts to contain"], ["regex", "Starts to match"]]),
      (test === "contains" || test === "regex") && f.text("watch_text", test === "regex" ? "Regular expression" : "Text", null, code),
      type === "page" && f.text("watch_every", "Fetched every", null, { ...code, placeholder: "5m" })),
  ];
}

/** grant says what a choice allows. @param {string} text */
function grant(text) {
  return notice({ tone: "warn", mark: "key", title: "This grants authority" }, h("p.soft.small", null, text, " It is among the terms that you accept."));
}

/** @param {Fields} f */
function tasks(f) {
  const titles = { run: "Command", prompt: "Prompt", fix: "Check to repair" };
  return [
    f.draft.opened.tasks.map(({ field, kind, phase }) =>
      f.lines(field, phase ? `${titles[kind]} in phase “${phase}”` : titles[kind], null, kind === "prompt" ? {} : code)),
    row(
      f.has("models") && f.text("models", "Models", "In order of preference.", { ...code, placeholder: "Default" }),
      f.choice("if_interrupted", "If a run is interrupted", [
        ["", "Default"], ["rerun", "Run it again"], ["skip", "Wait for the next run"], ["ask", "Ask me, and carry on"], ["hold", "Ask me, and hold the job"],
      ])),
  ];
}

/** @param {Fields} f */
function workspace(f) {
  const mode = f.get("workspace");
  const { opened, preview } = f.draft;
  const inForce = !mode && preview.effect ? ` (${preview.effect.workspace})` : "";
  const widened = opened.effect?.workspace !== "current" && (mode || preview.effect?.workspace) === "current";
  return [
    f.choice("workspace", "Workspace", [
      ["", `Default${inForce}`], ["isolated", "Isolated: a fresh, empty folder"], ["worktree", "Worktree: a git checkout of its own"], ["current", "Current: the job's own folder"],
    ]),
    widened && grant("Runs can change the job's own folder, which is the recipe's unless it names another."),
    mode === "worktree" && row(
      f.text("workspace_path", "Repository", null, { ...code, placeholder: "The job's folder" }),
      f.text("workspace_ref", "Ref", null, { ...code, placeholder: "HEAD" })),
  ];
}

const ceilings = [
  ["max_wall_s", "Seconds a run"], ["max_runs_per_day", "Runs a day"], ["max_model_tokens", "Model tokens"], ["max_cost_usd", "Cost in USD"], ["max_actions", "Tool calls"],
];

/** @param {Fields} f */
function budget(f) {
  const [named, was] = [f.get("budget"), f.draft.opened.fields.budget];
  function rejoin() {
    for (const [name] of ceilings) f.set(name, f.draft.opened.fields[name]);
    f.set("budget", was);
  }
  const toggle = named ? button("Give it its own", () => f.set("budget", ""), { kind: "small" }) : button("Undo", rejoin, { kind: "small" });
  return [
    was && notice({ tone: named ? "plain" : "warn", mark: "gauge", title: named ? `Set by the Budget ${was}` : `This job will leave the Budget ${was}`, actions: toggle },
      h("p.soft.small", null, named ? "Other jobs may share that Budget, so it is changed in its own file." : "Its ceilings are copied here. Its pool, if it has one, no longer applies.")),
    h("div.fields.narrow", null, ceilings.map(([name, title]) => f.text(name, title, h("code", null, name), { inputmode: "decimal", readonly: Boolean(named) }))),
  ];
}

/** @param {Fields} f */
function ends(f) {
  const all = (f.draft.preview.effect ?? f.draft.opened.effect)?.ceilings ?? [];
  return all.length > 0 && h("div.stack.tight.soft", { id: "ceilings" }, h("h3", null, "A run is ended by"), bullets(all),
    f.has("budget") && h("p.faint.small", null, "Runs a day bounds starts, and ends no run.", !f.has("models") && " Tokens, cost and tool calls count only in a job with a prompt."));
}
