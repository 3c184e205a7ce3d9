// The overview's list of jobs, under a heading for each group.

import { h } from "../lib/dom.js";
import { number, rate } from "../lib/format.js";
import { strip } from "../ui/charts.js";
import { button } from "../ui/controls.js";
import { icon } from "../ui/icons.js";
import { stateChip } from "../ui/states.js";
import { accept, recheck, start } from "./actions.js";

/** @import {Group, Job, Tally} from "../lib/types.js" */

/** @type {{value: Group, text: string, title: string, tone: string}[]} */
export const groups = [
  { value: "needs_you", text: "Needs you", title: "Needs you", tone: "bad" },
  { value: "recovering", text: "Recovering", title: "Recovering, no action needed", tone: "warn" },
  { value: "healthy", text: "Healthy", title: "Healthy", tone: "good" },
  { value: "off", text: "Off", title: "Switched off", tone: "plain" },
];

/**
 * @param {import("../lib/types.js").Overview} overview
 * @param {(() => unknown) | null} showMore null once no more can be listed
 */
export function jobList({ jobs, groups: counts }, showMore) {
  return h("section.card.jobs", { "aria-label": "Jobs" },
    h("div.columns-head", { "aria-hidden": "true" },
      h("span", null, "Job"), h("span", null, "State"), h("span", null, "Last 20 runs"), h("span.lifetime", null, "Lifetime"), h("span.next", null, "Next")),
    groups.map(({ value, title, tone }) => {
      const members = jobs.filter((job) => job.group === value);
      const left = counts[value].found - members.length;
      return members.length > 0 && [
        h("h2.group", { key: `group ${value}` }, title, h("span.count", { class: tone }, number(counts[value].found))),
        members.map(row),
        left > 0 && h("div.more", { key: `more ${value}` },
          showMore ? button(`Show more (${number(left)} left)`, showMore, { kind: "quiet small" }) : h("span.faint.small", null, `Search to find the other ${number(left)}.`)),
      ];
    }));
}

/** @param {Job} job */
function row(job) {
  const note = job.note ?? job.description;
  return h("div.job", { key: job.name, "data-job": job.name },
    h("div.what", null, h("a.name.clip", { href: `/jobs/${job.name}` }, job.name),
      note && h("span.note", { class: job.note ? "soft" : "faint", title: note }, note)),
    h("div.state", null, stateChip(job.state)),
    h("div.recent", { class: !job.history.length && "none", title: tally(job.recent) }, strip(job.history), h("span.unseen", null, "Recent success"), h("span.number", null, rate(job.recent))),
    h("div.lifetime.number.faint", { class: !job.history.length && "none", title: tally(job.lifetime) }, h("span.unseen", null, "Lifetime success"), rate(job.lifetime)),
    h("div.next.number.soft", { class: job.chip === "–" && "none" },
      job.running ? [h("span.info.toned.cluster", null, icon(job.paused ? "pause" : "spinner")), h("a", { href: `/runs/${job.running}` }, job.chip)] : job.chip),
    h("div.act", null, remedy(job)));
}

/** remedy is the one step that a job which needs a person most likely wants. @param {Job} job */
function remedy(job) {
  /** @param {string} text @param {() => unknown} action */
  const offer = (text, action) => button(text, action, { kind: "small", name: `${text} ${job.name}` });
  if (job.group !== "needs_you") return null;
  if (job.stranded) return h("a.button.small", { href: "/recovery", "aria-label": `Resolve ${job.name}` }, "Resolve");
  if (job.state === "unaccepted") return offer("Accept…", () => accept(job.name));
  if (job.state === "needs_setup") return offer("Recheck", () => recheck(job));
  if (job.fix === `walle probe ${job.name}`) return offer("Probe", () => start(job.name, "probe"));
  return h("a.button.small", { href: `/jobs/${job.name}`, "aria-label": `Open ${job.name}` }, "Open");
}

/** @param {Tally} tally */
export function tally({ ok, failed }) {
  return ok + failed ? `${number(ok)} of ${number(ok + failed)} succeeded` : "No runs yet";
}
