// The approval gate: what it decided, what it goes by, and what it has learned.

import { get, post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, label } from "../lib/format.js";
import { param, setParam } from "../shell/router.js";
import { policyEditor } from "../studio/policy.js";
import { button, segments } from "../ui/controls.js";
import { ask } from "../ui/dialog.js";
import { listing } from "../ui/listing.js";
import { card, chip, empty, heading, notice, prose, quote, runLink, table, when } from "../ui/parts.js";
import { blocklist, invalidPolicy, rules } from "./policy.js";
import { rescueList } from "./rescues.js";

/** @import {Decision, LearnedRule, Policy, Rescue, Signal, Warning} from "../lib/types.js" */
/** @typedef {{rules: LearnedRule[], signals: Signal[]}} Learned */
/** @typedef {[Policy, {entries: Decision[], more: boolean}, Learned, {warnings: Warning[]}, {rescues: Rescue[]}, void]} Gate */

const warningsPath = "/api/approval-ai-refinement/warnings";
const logged = 200;

/**
 * @param {import("../shell/routes.js").Visit} visit
 * @returns {import("../shell/routes.js").Page<Gate>}
 */
export function gatePage(visit) {
  const { redraw } = visit;
  const editor = policyEditor(visit);
  const missed = rescueList(redraw);
  const decisions = listing({
    title: "Decisions",
    columns: [
      { name: "Decision", kind: "fit", cell: decision },
      { name: "Call", kind: "wide", cell: (d) => [h("code", null, h("strong", null, d.tool), " ", d.input), h("p.faint.small", null, prose(d.reason))] },
      { name: "From", kind: "fit", cell: (d) => (d.run ? runLink(d.run) : d.source) },
      { name: "When", kind: "number", cell: (d) => h("span.soft", null, when(d.at)) },
    ],
    key: (d) => `${d.at} ${d.input}`,
    words: (d) => [d.decision, d.tool, d.input, d.reason, d.run, d.source],
  }, redraw);

  /** @param {Gate} gate */
  function tab([policy, log, learned, , { rescues }]) {
    if (param("tab") === "policy") return editor.view(policy, () => [rules(policy), blocklist(policy)]);
    if (param("tab") === "learned") return learning(learned);
    if (param("tab") === "rescues") return missed(rescues);
    if (!log.entries.length) return h("div.card", null, empty("shield", "No decisions yet", "Each tool call that an agent makes is judged, and listed here."));
    return [decisions(log.entries), log.more && h("p.faint.small", null, `These are the latest ${logged}. `, h("code", null, "walle gate log"), " has the rest.")];
  }

  const tabs = [{ value: "", text: "Log" }, { value: "policy", text: "Rules and blocklist" }, { value: "learned", text: "Learned" }, { value: "rescues", text: "Rescues" }];
  return {
    title: "Gate",
    load: () => Promise.all([get("/api/gate"), get(`/api/gate/log?limit=${logged}`), get("/api/gate/rules"), get(warningsPath), get("/api/gate/rescues"), editor.load()]),
    view: (gate) => [
      heading({ title: "Gate", about: "Agents keep working, and dangerous calls wait for you. The gate catches mistakes; confinement is the boundary." }),
      invalidPolicy(gate[0]),
      gate[3].warnings.map(warning),
      h("div", null, segments("Show", tabs, param("tab"), (value) => (setParam("tab", value), redraw()))),
      tab(gate),
    ],
  };
}

/** @param {Decision} d */
function decision(d) {
  return d.decision === "approve" ? chip("good", "check", "Approved") : chip("bad", "alert", "Escalated");
}

/** @param {Warning} w */
function warning(w) {
  const dismiss = button("Dismiss", () => post(`${warningsPath}/${w.id}/dismiss`), { kind: "small" });
  return h("div", { key: w.id }, notice({ tone: "warn", mark: "alert", title: prose(w.message), actions: dismiss },
    h("p.soft.small", null, [label(w.stage), w.provider, count(w.count, "time")].filter(Boolean).join(" · "), " · ", when(w.last_at))));
}

/** @param {Learned} learned */
function learning({ rules, signals }) {
  return [
    card({ title: "Learned rules" }, rules.length ? table([
      { name: "State", kind: "fit", cell: (r) => (r.state === "active" ? chip("good", "check", "Active") : chip("plain", "off", label(r.state))) },
      { name: "Rule", kind: "wide", cell: (r) => [h("code", null, r.rule), r.why && h("p.faint.small", null, prose(r.why))] },
      { name: "Kind", kind: "fit", cell: (r) => h("span.soft", null, label(r.kind), r.provider && ` for ${r.provider}`) },
      { name: "Since", kind: "number", cell: (r) => h("span.soft", null, when(r.since)) },
      { name: "", kind: "fit", cell: (r) => button("Remove…", () => remove(r), { kind: "small" }) },
    ], rules, (r) => r.id) : empty("spark", "Nothing is learned yet", "A call that you keep approving by hand becomes a rule for exactly that call.")),
    signals.length > 0 && card({ title: "On the way to being rules" }, table([
      { name: "Call", kind: "wide", cell: (s) => h("code", null, h("strong", null, s.tool), " ", s.input) },
      { name: "Approved", kind: "number", cell: (s) => `${s.approvals} of ${count(s.needed, "time")}` },
    ], signals, (s) => s.id)),
  ];
}

/** @param {LearnedRule} rule */
function remove({ id, rule }) {
  ask({ title: "Remove this learned rule?", verb: "Remove the rule", submit: () => post(`/api/gate/rules/${id}/remove`) }, quote(rule));
}
