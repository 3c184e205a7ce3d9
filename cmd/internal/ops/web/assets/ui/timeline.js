// The timeline: a lane for each job, with what ran on the left of now and what is coming on the right.

import { h } from "../lib/dom.js";
import { clock, count, date } from "../lib/format.js";
import { card, jobLink } from "./parts.js";
import { look } from "./states.js";

/** @import {Lane, Timeline} from "../lib/types.js" */

const hour = 3_600_000;
const ahead = 12 * hour;

/** @param {Timeline} timeline @param {Lane[]} lanes those to draw */
export function timelineCard(timeline, lanes) {
  const [from, at] = [Date.parse(timeline.from), Date.parse(timeline.at)];
  /** @param {string | number} time */
  const place = (time) => (100 * (new Date(time).getTime() - from)) / (at + ahead - from);
  const hours = everySixHours(from, at + ahead);
  const rules = [
    h("rect.future", { x: `${place(at)}%`, width: `${100 - place(at)}%`, height: "100%" }),
    hours.map((time) => rule(place(time))),
    rule(place(at), "now"),
  ];
  return card({ title: "The past day, and what is coming", id: "timeline", aside: legend() },
    h("div.body", null, h("div.timeline", null,
      h("div.lane", { "aria-hidden": "true" }, h("span"), h("svg.axis", null,
        hours.map((time) => Math.abs(time - at) > 1.2 * hour && h("text", { class: Math.abs(time - at) < 4 * hour && "near", x: `${place(time)}%`, y: 13 }, clock(time))),
        h("text.now", { x: `${place(at)}%`, y: 13 }, "now"))),
      lanes.map((lane) => h("div.lane", { key: lane.job }, h("span.clip", null, jobLink(lane.job)),
        h("svg", { role: "img", "aria-label": summary(lane) }, rules, marks(lane, place)))))),
    timeline.omitted > 0 && h("footer.faint.small", null, `The most urgent are shown, and ${count(timeline.omitted, "more job")} left out. Each job's page has its own timeline.`));
}

/** @param {Lane} lane @param {(time: string) => number} place */
function marks({ past, upcoming, past_cut, upcoming_cut }, place) {
  const dense = past.length + upcoming.length > 120;
  const last = upcoming.at(-1);
  return h("g", { class: dense && "dense" },
    past_cut && past.length > 0 && cut(0, place(past[0].started_at), "Earlier runs are not drawn"),
    past.map((run) => {
      const { tone, text } = look(run.status);
      const x = `${Math.max(0, place(run.started_at))}%`;
      const reach = run.status === "succeeded" ? 3 : 6;
      return h("a", { key: run.id, href: `/runs/${run.id}`, class: tone, tabindex: -1 },
        h("title", null, `${run.id}: ${text}\n${date(run.started_at)}`), h("line.ran", { x1: x, x2: x, y1: 11 - reach, y2: 11 + reach }));
    }),
    upcoming.map((time) => place(time) < 100 && h("circle.coming", { key: time, cx: `${place(time)}%`, cy: 11 }, h("title", null, `Due ${date(time)}`))),
    upcoming_cut && last && place(last) < 100 && cut(place(last), 100, "Later runs are not drawn"));
}

/** @param {number} x @param {string} [kind] */
function rule(x, kind) {
  return h("line.rule", { class: kind, x1: `${x}%`, x2: `${x}%`, y2: "100%" });
}

/** @param {number} x1 @param {number} x2 @param {string} why */
function cut(x1, x2, why) {
  return h("line.cut", { x1: `${x1}%`, x2: `${x2}%`, y1: 11, y2: 11 }, h("title", null, why));
}

/** @param {Lane} lane */
function summary({ past, upcoming }) {
  const succeeded = past.filter((run) => run.status === "succeeded").length;
  return `${count(past.length, "run")}, of which ${succeeded} succeeded; ${upcoming.length ? `next at ${clock(upcoming[0])}` : "none coming"}`;
}

/** everySixHours returns the local midnights, noons and sixes. @param {number} from @param {number} to */
function everySixHours(from, to) {
  const times = [];
  for (const t = new Date(new Date(from).setHours(0, 0, 0, 0)); t.getTime() < to; t.setHours(t.getHours() + 6)) {
    if (t.getTime() > from) times.push(t.getTime());
  }
  return times;
}

function legend() {
  return h("ul.legend", { "aria-hidden": "true" }, h("li.good", null, "Succeeded"), h("li.bad", null, "Failed"), h("li.plain", null, "Coming"));
}
