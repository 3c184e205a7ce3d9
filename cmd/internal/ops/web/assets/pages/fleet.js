// The fleet: each host that shares these jobs, as of its last tick.

import { h } from "../lib/dom.js";
import { about, count } from "../lib/format.js";
import { card, notice, prose, table, when } from "../ui/parts.js";

/** @import {Connected, Host} from "../lib/types.js" */

/** barredNotice is loud, since the jobs below it look as if they would run. @param {Connected} connected */
export function barredNotice({ barred }) {
  return barred && notice({ tone: "bad", mark: "alert", title: "Nothing starts on this host" },
    barred.split("\n  hint: ").map((text) => h("p.soft", null, prose(text[0].toUpperCase() + text.slice(1)), ".")));
}

/** @param {Connected} connected */
export function fleetCard({ fleet }) {
  if (!fleet?.hosts.length) return null;
  /** @type {{name: string, kind?: string, cell: (host: Host) => import("../lib/dom.js").Child}[]} */
  const columns = [
    { name: "Host", kind: "title", cell: ({ name }) => [name, name === fleet.host && h("span.faint", null, " · this host")] },
    { name: "Last tick", cell: (host) => when(host.last_tick_at) },
    { name: "walle", cell: (host) => host.walle },
    { name: "Recipes", cell: ({ revision }) => (revision ? h("code", { title: revision }, revision.slice(0, 8)) : "Not in git") },
    { name: "State", cell: (host) => h("div.cluster", null, standing(host)) },
  ];
  return card({ title: "Fleet" }, table(columns, fleet.hosts, (host) => host.name),
    fleet.unpublished.length > 0 && h("footer", null, `This host keeps ${count(fleet.unpublished.length, "result")} for its next tick to publish.`));
}

/** @param {Host} host */
function standing({ ticking, behind, ahead_s }) {
  return [
    ticking ? h("span.chip.good", null, "Ticking") : h("span.chip.bad", null, "Silent"),
    behind && h("span.chip.warn", null, "Older recipes"),
    ahead_s !== null && h("span.chip.warn", null, `Clock ${about(1000 * Math.abs(ahead_s))} ${ahead_s > 0 ? "ahead" : "behind"}`),
  ];
}
