// The overview: what needs a person, what is mending itself, and then the rest.

import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, number } from "../lib/format.js";
import { param, setParam } from "../shell/router.js";
import { button, command, matches, search, segments } from "../ui/controls.js";
import { empty, heading, notice, prose, quote } from "../ui/parts.js";
import { look } from "../ui/states.js";
import { timelineCard } from "../ui/timeline.js";
import { connectedMode, ticksNotice } from "./connected.js";
import { groups, jobList } from "./joblist.js";
import { updateNotice } from "./update.js";

/** @import {Group, Job, Overview, Timeline} from "../lib/types.js" */

/**
 * @param {import("../shell/routes.js").Visit} visit
 * @returns {import("../shell/routes.js").Page<Overview & {timeline: Timeline, update: import("./update.js").Update}>}
 */
export function overviewPage({ redraw }) {
  /** @type {Map<Group, number>} */
  const limits = new Map();
  /** @param {string} name @returns {(value: string) => void} */
  const filter = (name) => (value) => (setParam(name, value), redraw());

  /** @param {Job[]} found */
  function toolbar(found) {
    const options = groups.map(({ value, text }) => ({ value, text, count: inGroup(found, value) }));
    return h("div.toolbar", null,
      segments("Show", [{ value: "", text: "All", count: found.length }, ...options], param("show"), filter("show")),
      h("div.cluster", null, search("Search jobs", param("q"), filter("q")),
        h("select", { "aria-label": "Kind", value: param("kind"), onchange: (e) => filter("kind")(e.target.value) },
          [["", "All kinds"], ["Skill", "Skills"], ["Automation", "Automations"]].map(([value, text]) => h("option", { value }, text)))));
  }

  /** @param {Overview & {timeline: Timeline}} data */
  function jobs({ jobs, inbox, timeline }) {
    const [query, kind, group] = ["q", "kind", "show"].map(param);
    const found = jobs.filter((j) => (!kind || j.kind === kind) && matches(query, j.name, j.description, j.note, look(j.state).text));
    const shown = found.filter((j) => !group || j.group === group);
    const names = new Set(shown.map((j) => j.name));
    const lanes = timeline.lanes.filter((lane) => names.has(lane.job) && lane.past.length + lane.coming.length > 0);
    const clear = () => ["q", "kind", "show"].forEach((name) => filter(name)(""));
    return [
      toolbar(found),
      shown.length ? jobList(shown, inbox, limits, redraw)
        : h("div.card", null, empty("search", "No job matches", "Search looks at names, descriptions, states and errors.", button("Clear filters", clear))),
      lanes.length > 0 && timelineCard(timeline, lanes),
    ];
  }

  return {
    title: "Overview",
    load: async (overview) => ({ ...overview, timeline: await get("/api/timeline"), update: await get("/api/update") }),
    view: (data) => [
      heading(headline(data)),
      data.jobs.length > 0 && ticksNotice(data.connected),
      ownTrouble(data),
      connectedMode(data.connected),
      data.jobs.length ? jobs(data)
        : h("div.card", null, empty("file", "No recipes yet", ["Put one in ", h("code", null, data.recipes), ", or start from the examples. It shows here at once."], command("walle init"))),
      updateNotice(data.update),
    ],
  };
}

/** @param {Job[]} jobs @param {Group} group */
function inGroup(jobs, group) {
  return jobs.filter((job) => job.group === group).length;
}

/** headline says all is well only when it is. @param {Overview} overview */
function headline({ jobs, heals, inbox, problems, unreadable, connected }) {
  const [needy, recovering, healthy] = groups.map(({ value }) => inGroup(jobs, value));
  const about = [
    recovering && `${number(recovering)} recovering`,
    healthy && `${number(healthy)} healthy`,
    heals.length && `${number(heals.length)} self-healed in the past day`,
  ].filter(Boolean).join(" · ");
  if (needy) return { title: `${count(needy, "job")} ${needy === 1 ? "needs" : "need"} you`, about };
  if (!jobs.length) return { title: "Welcome to walle" };
  const well = connected.ticks.status === "alive" && !inbox.length && !problems.length && !unreadable;
  return { title: well ? "Nothing needs you" : "walle needs you", about };
}

/** ownTrouble shows what is wrong that has no job's row to show it. @param {Overview} overview */
function ownTrouble({ jobs, inbox, problems, unreadable }) {
  const [names, files] = [new Set(jobs.map((j) => j.name)), new Set(jobs.map((j) => j.file))];
  const strays = problems.filter((p) => !files.has(p.file));
  const items = inbox.filter((item) => !names.has(item.job ?? "") && item.type !== "invalid_recipe");
  return [
    unreadable && notice({ tone: "bad", mark: "alert", title: "Some state cannot be read, so this page may be incomplete" }, quote(unreadable), command("walle doctor")),
    strays.length > 0 && notice({ tone: "bad", mark: "file", title: `${count(strays.length, "problem")} in the recipe folder` },
      strays.slice(0, 5).map((p) => h("p.soft", null, h("code", null, `${p.file}:${p.line}`), " ", p.message, p.hint && [". ", prose(p.hint)])),
      command("walle validate")),
    items.length > 0 && notice({ tone: "warn", mark: "inbox", title: prose(items[0].message), actions: h("a.button.small", { href: "/recovery" }, "Open Recovery") },
      items.length > 1 && h("p.soft", null, `And ${number(items.length - 1)} more.`)),
  ];
}
