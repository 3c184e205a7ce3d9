// Budgets: each limit beside what has been used of it.

import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { duration, money, number } from "../lib/format.js";
import { meter } from "../ui/charts.js";
import { listing } from "../ui/listing.js";
import { body, card, empty, heading, jobLink } from "../ui/parts.js";

/** @import {Child} from "../lib/dom.js" */
/** @import {Budget, Pool} from "../lib/types.js" */

const none = () => h("span.faint", null, "no model");

/** @type {{name: string, cell: (budget: Budget) => Child}[]} */
const meters = [
  { name: "Runs in 24h", cell: ({ used, limits }) => meter(used.runs_today, limits.max_runs_per_day, number) },
  { name: "Time", cell: ({ used, limits }) => meter(used.wall_s, limits.max_wall_s, (s) => duration(1000 * s)) },
  { name: "Tokens", cell: ({ uses_models, used, limits }) => !uses_models ? none() : meter(used.tokens, limits.max_model_tokens, number, used.incomplete) },
  { name: "Cost", cell: ({ uses_models, used, limits }) => !uses_models ? none() : meter(used.cost_usd, limits.max_cost_usd, money, used.incomplete) },
  { name: "Tool calls", cell: ({ uses_models, used, limits }) => !uses_models ? none() : meter(used.actions, limits.max_actions, number, used.incomplete) },
];

/** ceilings returns one job's limits, by name. @param {Budget} budget @returns {[string, Child][]} */
export function ceilings(budget) {
  const { uses_models, used, limits } = budget;
  return [
    ...meters.slice(0, uses_models ? undefined : 2).map((m) => /** @type {[string, Child]} */ ([m.name, m.cell(budget)])),
    ["Turns", uses_models && limits.max_turns > 0 && meter(used.turns, limits.max_turns, number, used.incomplete)],
    ["Retries", `up to ${limits.max_retries}`],
  ];
}

/**
 * @param {import("../shell/routes.js").Visit} visit
 * @returns {import("../shell/routes.js").Page<{budgets: Budget[], pools: Pool[]}>}
 */
export function budgetsPage({ redraw }) {
  const list = listing({ title: "Ceilings", columns: [{ name: "Job", kind: "title", cell: owner }, ...meters], key: (b) => b.job, words: (b) => [b.job, b.budget] }, redraw);
  return {
    title: "Budgets",
    load: () => get("/api/budgets"),
    view: ({ budgets, pools }) => [
      heading({ title: "Budgets", about: "Each ceiling, beside the most that any recent run used. What a job does not report is unknown, not zero." }),
      pools.length > 0 && card({ title: "Shared pools" }, body(h("div.findings", null, pools.map(pool)))),
      budgets.length ? list(budgets) : h("div.card", null, empty("gauge", "No job has a budget", "Every Automation has one. It bounds its time, its runs in a day, and what it spends on models.")),
    ],
  };
}

/** @param {Budget} budget */
function owner({ job, budget, uses_models, limits, used }) {
  const turns = uses_models && limits.max_turns > 0 && `turns: ${number(used.turns)} of ${limits.max_turns}`;
  return [jobLink(job), h("p.faint.small", null, [budget, turns].filter(Boolean).join(" · "))];
}

/** @param {Pool} pool */
function pool({ budget, period, cap_usd, spent_usd, reserved_usd }) {
  return h("div.stack.tight", { key: `${budget} ${period}` },
    h("h3", null, `${budget} · ${period}`), meter(spent_usd, cap_usd, money),
    reserved_usd !== 0 && h("p.faint.small", null, `${money(reserved_usd)} reserved by live runs`));
}
