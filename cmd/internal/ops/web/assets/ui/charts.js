// Small charts. Failure is told by shape as well as by colour.

import { h } from "../lib/dom.js";
import { date, duration, unknown } from "../lib/format.js";
import { look } from "./states.js";

/** @import {Run} from "../lib/types.js" */

const recentRuns = 20;

/** strip shows a job's recent runs, oldest first: short for a success, and tall for all else. @param {string[]} history */
export function strip(history) {
  const slots = [...Array(Math.max(0, recentRuns - history.length)).fill(""), ...history];
  /** @type {Map<string, string>} */
  const paths = new Map();
  slots.forEach((status, i) => {
    const tone = status ? look(status).tone : "unused";
    const height = !status || status === "succeeded" ? 7 : 14;
    paths.set(tone, `${paths.get(tone) ?? ""}M${i * 5} 14v-${height}h3v${height}z`);
  });
  return h("svg.strip", { viewBox: `0 0 ${slots.length * 5 - 2} 14`, "aria-hidden": "true" },
    [...paths].map(([tone, d]) => h("path", { key: tone, class: tone, d })));
}

/**
 * meter shows what is used beside its limit. An unknown amount has no bar.
 * @param {number | null} used @param {number} limit @param {(n: number) => string} format @param {boolean} [atLeast]
 */
export function meter(used, limit, format, atLeast) {
  const share = (used ?? 0) / limit;
  const tone = share >= 1 ? "bad" : share >= 0.8 ? "warn" : "good";
  return h("div.meter", { class: tone },
    h("p.number", null,
      used === null ? h("span.faint", null, unknown) : h("strong", { class: tone !== "good" && "toned" }, atLeast && "≥ ", format(used)),
      h("span.faint", null, ` of ${format(limit)}`)),
    h("svg", { class: used === null && "unused", "aria-hidden": "true" }, h("rect", { width: `${Math.min(100, 100 * share)}%`, height: "100%" })));
}

/** durations draws a bar for each run, oldest first. The table of runs is its keyboard form. @param {Run[]} runs newest first */
export function durations(runs) {
  const top = roundUp(Math.max(1, ...runs.map((r) => r.duration_ms ?? 0)));
  const slot = 100 / Math.max(runs.length, 24);
  return h("div.durations", { "aria-hidden": "true" },
    h("div.scale.number", null, [top, top / 2, 0].map((ms) => h("span", null, ms ? duration(ms) : "0"))),
    h("svg", null,
      ["0%", "50%", "100%"].map((y) => h("line", { x1: 0, x2: "100%", y1: y, y2: y })),
      runs.map((run, i) => bar(run, 100 - (i + 1) * slot, slot, top))));
}

/** @param {Run} run @param {number} x @param {number} width @param {number} top */
function bar(run, x, width, top) {
  const { tone, text } = look(run.status);
  const height = run.duration_ms === null ? 100 : Math.max(1.5, (100 * run.duration_ms) / top);
  return h("a", { key: run.id, href: `/runs/${run.id}`, class: tone, tabindex: -1 },
    h("title", null, `${run.id}: ${text}, ${duration(run.duration_ms)}\n${date(run.started_at)}`),
    h("rect", { class: run.duration_ms === null && "unused", x: `${x + width * 0.18}%`, y: `${100 - height}%`, width: `${width * 0.64}%`, height: `${height}%`, rx: 2 }),
    run.status !== "succeeded" && h("text", { x: `${x + width / 2}%`, y: "100%", dy: 14 }, run.status === "running" ? "…" : "×"));
}

/** roundUp returns a top for the scale whose half is round too. @param {number} ms */
function roundUp(ms) {
  const unit = [3_600_000, 60_000, 1000, 1].find((u) => ms > u) ?? 1;
  const step = Math.max(2, 2 * 10 ** Math.floor(Math.log10(ms / unit / 4))) * unit;
  return Math.ceil(ms / step) * step;
}
