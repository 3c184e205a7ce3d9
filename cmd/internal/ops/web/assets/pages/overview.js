// The overview: what needs a person, what is mending itself, and then the rest.

import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, number } from "../lib/format.js";
import { param, setParam } from "../shell/router.js";
import { button, command, search, segments } from "../ui/controls.js";
import { empty, heading, notice, prose, quote } from "../ui/parts.js";
import { timelineCard } from "../ui/timeline.js";
import { connectedMode, ticksNotice } from "./connected.js";
import { barredNotice, fleetCard } from "./fleet.js";
import { groups, jobList } from "./joblist.js";
import { updateNotice } from "./update.js";

/** @import {Overview, Timeline} from "../lib/types.js" */

const filters = ["q", "kind", "show"];
const [firstRows, mostRows, mostLanes] = [50, 500, 24];

/**
 * @param {import("../shell/routes.js").Visit} visit
 * @returns {import("../shell/routes.js").Page<Overview & {timeline: Timeline, update: import("./update.js").Update}>}
 */
export function overviewPage({ redraw, refresh }) {
  let limit = firstRows;
  /** @param {string} name @returns {(value: string) => void} */
  const filter = (name) => (value) => (setParam(name, value), redraw(), refresh());
  const showMore = () => ((limit = Math.min(limit + 4 * firstRows, mostRows)), refresh());

  /** @param {Overview} overview */
  function toolbar(overview) {
    const options = groups.map(({ value, text }) => ({ value, text, count: overview.groups[value].found }));
    return h("div.toolbar", null,
      segments("Show", [{ value: "", text: "All", count: sum(overview, "found") }, ...options], param("show"), filter("show")),
      h("div.cluster", null, search("Search jobs", param("q"), filter("q")),
        h("select", { "aria-label": "Kind", value: param("kind"), onchange: (e) => filter("kind")(e.target.value) },
          [["", "All kinds"], ["Skill", "Skills"], ["Automation", "Automations"]].map(([value, text]) => h("option", { value }, text)))));
  }

  /** @param {Overview & {timeline: Timeline}} data */
  function jobs(data) {
    const lanes = data.timeline.lanes.filter((lane) => lane.past.length + lane.upcoming.length > 0);
    const clear = () => filters.forEach((name) => filter(name)(""));
    if (!data.jobs.length) return [toolbar(data), h("div.card", null, empty("search", "No job matches", "Search looks at names, descriptions, states and errors.", button("Clear filters", clear)))];
    return [toolbar(data), jobList(data, limit < mostRows ? showMore : null), lanes.length > 0 && timelineCard(data.timeline, lanes)];
  }

  return {
    title: "Overview",
    search: () => String(new URLSearchParams({ q: param("q"), kind: param("kind"), group: groups.find((g) => g.value === param("show"))?.value ?? "", limit: String(limit) })),
    async load(coming) {
      const overview = await coming;
      const found = filters.some(param) ? overview.jobs.slice(0, mostLanes).map((j) => `job=${j.name}`) : [];
      const [timeline, update] = await Promise.all([get(`/api/timeline?${found.join("&")}`), get("/api/update")]);
      return { ...overview, timeline, update };
    },
    view: (data) => [
      heading(headline(data)),
      sum(data, "total") > 0 && ticksNotice(data.connected),
      ownTrouble(data),
      barredNotice(data.connected),
      connectedMode(data.connected),
      sum(data, "total") ? jobs(data)
        : h("div.card", null, empty("file", "No recipes yet", ["Put one in ", h("code", null, data.recipes), ", or start from the examples. It shows here at once."], command("walle init"))),
      fleetCard(data.connected),
      updateNotice(data.update),
    ],
  };
}

/** @param {Overview} overview @param {"total" | "found"} which */
function sum(overview, which) {
  return groups.reduce((n, { value }) => n + overview.groups[value][which], 0);
}

/** headline says all is well only when it is. @param {Overview} overview */
function headline(overview) {
  const { healed, inbox, problems, unreadable, connected } = overview;
  const [needy, recovering, healthy] = groups.map(({ value }) => overview.groups[value].total);
  const about = [
    recovering && `${number(recovering)} recovering`,
    healthy && `${number(healthy)} healthy`,
    healed && `${number(healed)} self-healed in the past day`,
  ].filter(Boolean).join(" · ");
  if (needy) return { title: `${count(needy, "job")} ${needy === 1 ? "needs" : "need"} you`, about };
  if (!sum(overview, "total")) return { title: "Welcome to walle" };
  const well = connected.ticks.status === "alive" && !connected.barred && !inbox && !problems.length && !unreadable.length;
  return { title: well ? "Nothing needs you" : "walle needs you", about };
}

/** ownTrouble shows what is wrong that has no job's row to show it. @param {Overview} overview */
function ownTrouble({ items, problems, unreadable }) {
  return [
    unreadable.length > 0 && notice({ tone: "bad", mark: "alert", title: "Some state cannot be read, so this page may be incomplete" }, quote(unreadable.join("\n")), command("walle doctor")),
    problems.length > 0 && notice({ tone: "bad", mark: "file", title: `${count(problems.length, "problem")} in the recipe folder` },
      problems.slice(0, 5).map((p) => h("p.soft", null, h("code", null, `${p.file}:${p.line}`), " ", p.message, p.hint && [". ", prose(p.hint)])),
      command("walle validate")),
    items.length > 0 && notice({ tone: "warn", mark: "inbox", title: prose(items[0].message), actions: h("a.button.small", { href: "/recovery" }, "Open Recovery") },
      items.length > 1 && h("p.soft", null, `And ${number(items.length - 1)} more.`)),
  ];
}
