// The prompts that shadow mode's parsers missed, and what came of each.

import { h } from "../lib/dom.js";
import { count, label, number, relative } from "../lib/format.js";
import { listing } from "../ui/listing.js";
import { chip, empty, when } from "../ui/parts.js";

/** @import {Rescue} from "../lib/types.js" */

/** @param {() => void} redraw @returns {(rescues: Rescue[]) => import("../lib/dom.js").Child} */
export function rescueList(redraw) {
  const list = listing({
    title: "Missed prompts",
    columns: [
      { name: "Last time", kind: "fit", cell: (r) => (r.outcome === "approved" ? chip("good", "check", "Approved") : chip("warn", "alert", label(r.outcome))) },
      { name: "Prompt", kind: "wide", cell: (r) => [r.command ? h("code", null, r.command) : "No command could be read", h("p.faint.small", null, about(r))] },
      { name: "Seen", kind: "number", cell: (r) => count(r.seen, "time") },
      { name: "Failed", kind: "number", cell: (r) => number(r.failures) },
      { name: "When", kind: "number", cell: (r) => h("span.soft", null, when(r.last_at)) },
    ],
    key: (r) => r.fingerprint,
    words: (r) => [r.command, label(r.outcome), about(r)],
  }, redraw);
  return (rescues) => rescues.length ? list(rescues)
    : h("div.card", null, empty("shield", "No prompt has been missed", "When shadow mode cannot read a prompt, it tries a rescue and lists it here."));
}

/** @param {Rescue} r */
function about(r) {
  const next = r.suppressed ? "No more tries for now" : r.cooldown_until && `Next try ${relative(r.cooldown_until)}`;
  return [r.provider, r.diagnosis && label(r.diagnosis), r.promoted && "Learned", next, r.fingerprint].filter(Boolean).join(" · ");
}
