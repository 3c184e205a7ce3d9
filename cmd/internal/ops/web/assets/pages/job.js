// One job: why it did or did not run, what happens next, and how it has gone.

import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { about, clock, count, duration, label, now, rate, sentence } from "../lib/format.js";
import { durations } from "../ui/charts.js";
import { button, command } from "../ui/controls.js";
import { body, card, empty, facts, figures, heading, notice, prose, quote, runLink, table, when } from "../ui/parts.js";
import { look, stateChip } from "../ui/states.js";
import { timelineCard } from "../ui/timeline.js";
import { jobButtons, reviewButton } from "./actions.js";
import { ceilings } from "./budgets.js";
import { tally } from "./joblist.js";

/** @import {Job, JobDetail, Notice, Run, Timeline} from "../lib/types.js" */

const [charted, listed, mostRuns, mostEvents] = [50, 15, 500, 8];

/**
 * @param {import("../shell/routes.js").Visit} visit
 * @returns {import("../shell/routes.js").Page<[JobDetail, Timeline]>}
 */
export function jobPage({ name, refresh }) {
  let limit = listed;

  /** @param {JobDetail} detail */
  function history({ runs, more }) {
    const older = () => ((limit = Math.min(limit + 100, mostRuns)), refresh());
    if (!runs.length) return card({ title: "History" }, empty("clock", "It has not run yet", "Its runs will be listed here, each with its output."));
    return [
      runs.filter((r) => r.duration_ms !== null).length > 1 && card({ title: "Duration", aside: h("span.faint.small", null, `Last ${count(Math.min(runs.length, charted), "run")}`) }, body(durations(runs.slice(0, charted)))),
      card({ title: "History", id: "history" }, runTable(runs.slice(0, limit)),
        (more || runs.length > limit) && h("footer", null, limit < mostRuns ? button("Show older runs", older, { kind: "quiet small" }) : command(`walle runs ${name}`))),
    ];
  }

  return {
    title: name,
    load: () => Promise.all([get(`/api/jobs/${name}?limit=${Math.max(limit, charted)}`), get(`/api/timeline?job=${name}`)]),
    view: ([detail, timeline]) => [
      heading({ title: name, crumbs: [["Overview", "/"]], badge: stateChip(detail.job.state), about: detail.job.description, actions: [jobButtons(detail), h("a.button", { href: `/studio/${name}` }, "Edit")] }),
      explanation(detail.job),
      headlines(detail.job),
      timeline.lanes.some((lane) => lane.past.length + lane.upcoming.length > 0) && h("div.alone", null, timelineCard(timeline, timeline.lanes)),
      h("div.columns", null,
        h("div.stack", null, history(detail)),
        h("div.stack", null,
          recipe(detail),
          detail.budget && card({ title: "Budget" }, body(facts(ceilings(detail.budget)))),
          events(detail.events.filter((e) => e.type !== "run")))),
    ],
  };
}

/** @param {Job} job */
function explanation(job) {
  const { tone, mark } = look(job.running ? (job.paused ? "paused" : "running") : job.state);
  const calm = job.group === "healthy" && !job.running;
  const watch = job.running && h("a.button.small", { href: `/runs/${job.running}` }, "Watch it live");
  const resolve = job.fix?.startsWith("walle recovery") && h("a.button.small", { href: "/recovery" }, "Open Recovery");
  return h("div", { id: "why" }, notice({ tone: calm ? "plain" : tone, mark: calm ? "clock" : mark, title: [prose(job.why), "."], actions: watch || resolve },
    h("p.soft", null, prose(job.then), "."),
    quote(job.last_error),
    job.state === "needs_setup" && h("p.soft", null, "Put that in place, then choose Recheck. None of this counts as a failure."),
    job.fix && !watch && !resolve && command(job.fix)));
}

/** @param {Job} job */
function headlines(job) {
  return figures([
    ["Recent success", rate(job.recent), tally(job.recent)],
    ["Lifetime success", rate(job.lifetime), tally(job.lifetime)],
    ["Last success", when(job.last_success_at, "Never"), job.consecutive_failures > 0 && `${count(job.consecutive_failures, "failure")} in a row`],
    ["Next", sentence(job.chip), job.next_run_at && job.chip !== "–" && `at ${clock(job.next_run_at)}`],
  ]);
}

/** @param {Run[]} runs */
function runTable(runs) {
  return table([
    { name: "Run", kind: "fit", cell: (r) => h("a.name.number", { href: `/runs/${r.id}`, "aria-label": r.id }, `#${r.id.slice(r.job.length + 1)}`) },
    { name: "Result", kind: "fit", cell: (r) => stateChip(r.status) },
    { name: "Detail", kind: "wide", cell: outcome },
    { name: "Started", kind: "number", cell: (r) => h("span.soft", null, when(r.started_at)) },
    { name: "Took", kind: "number", cell: (r) => (r.status === "running" ? "–" : duration(r.duration_ms)) },
  ], runs, (r) => r.id);
}

/** @param {Run} run */
function outcome(run) {
  const lastLine = run.summary.completion.summary.trim().split("\n").at(-1);
  return h("div.cluster", null,
    h("span.soft", null, run.reason !== "due" && `${label(run.reason)} · `, lastLine),
    run.review ? h("span.faint", null, `(${run.review.resolution ? "reconciled" : "reviewed"})`) : run.status === "needs_you" && reviewButton(run.id, "small"));
}

/** @param {JobDetail} detail */
function recipe({ job, upcoming, agent }) {
  return card({ title: "Details" }, body(facts([
    ["Kind", agent ? `${job.kind}, with a model` : job.kind],
    ["Schedule", job.schedule ? h("code", null, job.schedule) : "none"],
    ["File", h("code", { title: job.file }, job.file.split("/").at(-1))],
    ["In this state", job.since && `for ${about(now() - Date.parse(job.since))}`],
    ["Events waiting", job.pending_events || null],
    ["Coming", upcoming.length > 0 && h("ul", null, upcoming.slice(0, 3).map((at) => h("li.number", null, clock(at), h("span.faint", null, " · ", when(at)))))],
  ])));
}

/** @param {Notice[]} all */
function events(all) {
  return all.length > 0 && card({ title: "Events" }, h("ul.items.small", null, all.slice(0, mostEvents).map((e) => h("li", { key: e.id },
    h("p", null, h("strong", null, label(e.type.replace("skill_", "").replace("auto_disabled", "breaker_opened"))), h("span.faint", null, " · ", when(e.at), e.run && [" · ", runLink(e.run)])),
    h("p.soft", null, prose(e.message))))));
}
