// A repair: each failure that a check showed, and what was tried for it.

import { h } from "../lib/dom.js";
import { label } from "../lib/format.js";
import { body, card, chip, facts, marked, prose, quote } from "../ui/parts.js";
import { stateChip } from "../ui/states.js";

/** @import {Failure, FixAttempt, Repair, Track} from "../lib/types.js" */

/** @param {Repair} repair */
export function repairCard({ phase, result, branch, diff, report, tracks }) {
  /** @param {string | null} text */
  const code = (text) => text && h("code", null, text);
  return card({ title: `Repair in phase ${phase}`, aside: outcome(result) },
    (branch || diff || report) && body(facts([["Branch", code(branch)], ["Diff", code(diff)], ["Report", code(report)]])),
    h("ul.items", null, tracks.map(track)));
}

/** @param {string | null} result */
function outcome(result) {
  return result ? stateChip(result) : chip("plain", "clock", "Unfinished");
}

/** @param {Track} t */
function track(t) {
  return h("li.stack", null,
    t.name && h("div.cluster", null, h("strong", null, t.name), outcome(t.result), t.branch && h("span.faint.small", null, "left out of the merge, on ", h("code", null, t.branch))),
    t.failures.map((f, i) => h("div.stack.tight", null, failure(f, i), h("ol.stack.tight", null, t.attempts.filter((a) => a.failure === i + 1).map(attempt)))),
    (t.cause || t.detail) && h("p.small", null, t.cause && h("strong", null, `${label(t.cause)}. `), t.detail && prose(t.detail)),
    !t.failures.length && !t.cause && h("p.soft.small", null, "No failure was recorded."));
}

/** @param {Failure} f @param {number} i */
function failure({ category, error, tests, places }, i) {
  return [h("h3", null, [`Failure ${i + 1}`, category && label(category.toLowerCase()), ...tests, ...places].filter(Boolean).join(" · ")), quote(error)];
}

/** @param {FixAttempt} a */
function attempt(a) {
  const kept = a.status === "kept";
  const notes = [a.confidence && `${a.confidence.toLowerCase()} confidence`, a.risk && `risk: ${a.risk}`, a.where, ...a.files];
  return marked(kept ? "good" : "plain", kept ? "check" : "dash",
    h("strong", null, label(a.status)), a.what && `: ${a.what}`,
    a.why && h("p.soft", null, a.why),
    h("p.faint.small", null, [...new Set(notes.filter(Boolean))].join(" · ")));
}
