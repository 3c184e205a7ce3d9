// Connected Mode: whether the things that walle depends on are alive.

import { h } from "../lib/dom.js";
import { count, relative } from "../lib/format.js";
import { command } from "../ui/controls.js";
import { icon } from "../ui/icons.js";
import { notice, when } from "../ui/parts.js";

/** @import {Connected} from "../lib/types.js" */
/** @typedef {[tone: "good" | "warn" | "bad" | "plain", title: string, ...details: import("../lib/dom.js").Child[]]} Sign */

/** @param {Connected} connected */
export function connectedMode(connected) {
  return h("section.card.connected", { "aria-label": "Connected Mode" }, h("h2", null, "Connected Mode"),
    [ticks, channels, providers].map((of) => sign(of(connected))));
}

/** ticksNotice is loud, since with no ticks nothing runs, however healthy it looks. @param {Connected} connected */
export function ticksNotice({ ticks }) {
  const title = ticks.status === "never" ? "No tick has come yet, so nothing runs by itself" : "Ticks have stopped, so nothing runs by itself";
  return ticks.status !== "alive" && notice({ tone: "bad", mark: "alert", title },
    h("p.soft", null, "Check that this line is in your crontab:"), command(ticks.cron_line));
}

/** @param {Sign} sign */
function sign([tone, title, ...details]) {
  const mark = /** @type {const} */ ({ good: "done", warn: "alert", bad: "alert", plain: "dash" })[tone];
  return h("div", null, h("div.marked", { class: tone }, icon(mark),
    h("div", null, h("strong", null, title), details.map((detail) => detail && h("p.faint.small", null, detail)))));
}

/** @param {Connected} connected @returns {Sign} */
function ticks({ ticks: { status, last_at } }) {
  if (status === "never") return ["bad", "No tick yet", "Nothing has called walle tick"];
  return status === "alive" ? ["good", "Ticks are coming", ["Last one ", when(last_at)]] : ["bad", "Ticks have stopped", ["Last one ", when(last_at)]];
}

/** @param {Connected} connected @returns {Sign} */
function channels({ channels, alerts }) {
  const down = channels.filter((c) => c.status !== "ok");
  const backlog = [alerts.pending && `${count(alerts.pending, "alert")} waiting`, alerts.dead && `${count(alerts.dead, "alert")} undelivered`].filter(Boolean).join(", ");
  if (down.length) return ["bad", `${count(down.length, "channel")} down`, ...down.map((c) => `${c.name}: ${c.problem ?? c.status}`), backlog];
  if (!channels.length) return ["warn", "No alert channel", "Add one to the Settings recipe"];
  return [alerts.dead ? "warn" : "good", `${count(channels.length, "channel")} ready`, backlog || channels.map((c) => c.name).join(", ")];
}

/** @param {Connected} connected @returns {Sign} */
function providers({ providers }) {
  const open = providers.filter((p) => p.circuit !== "closed");
  if (!providers.length) return ["plain", "No providers in use", "No job has a prompt"];
  if (!open.length) return ["good", `${count(providers.length, "model route")} ready`, providers.map((p) => p.route).join(", ")];
  return [open.length === providers.length ? "bad" : "warn", `${open.length} of ${count(providers.length, "model route")} down`, ...open.map((p) =>
    h("span", { title: p.last_error }, `${p.route}: `, p.circuit === "open" && p.next_probe_at ? `probe ${relative(p.next_probe_at)}` : "due a probe"))];
}
