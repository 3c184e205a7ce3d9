// The gate's Policy as it is in force: the blocklist, and then a person's rules.

import { h } from "../lib/dom.js";
import { command } from "../ui/controls.js";
import { body, card, chip, facts, notice, prose, table } from "../ui/parts.js";

/** @import {Policy} from "../lib/types.js" */

/** @param {Policy} policy */
export function invalidPolicy({ problems }) {
  return problems.length > 0 && notice({ tone: "bad", mark: "alert", title: "The Policy is invalid, so the gate approves nothing" },
    problems.map((p) => h("p.soft", null, h("code", null, `${p.file}:${p.line}`), " ", p.message, p.hint && [". ", prose(p.hint)])),
    command("walle validate"));
}

/** @param {Policy} policy */
export function blocklist({ blocklist: { entries, added } }) {
  const own = added.map((rule) => ({ id: rule, description: "Added by your Policy", example: "", on: true }));
  return card({ title: "Blocklist", aside: h("span.faint.small", null, "These always wait for a person. No allow rule overrides them.") }, table([
    { name: "Entry", kind: "fit", cell: (e) => h("strong", null, e.id) },
    { name: "Stops", cell: (e) => h("span.soft", null, prose(e.description)) },
    { name: "Such as", kind: "wide", cell: (e) => e.example && h("code.soft", null, e.example) },
    { name: "State", kind: "fit", cell: (e) => (e.on ? chip("good", "shield", "On") : chip("warn", "off", "Off")) },
  ], [...own, ...entries], (e) => e.id));
}

/** @param {Policy} policy */
export function rules({ file, default: otherwise, allow, ask, deny, verifier }) {
  /** @param {string[]} all */
  const list = (all) => (all.length ? h("ul.cluster", null, all.map((rule) => h("li", null, h("code", null, rule)))) : h("span.faint", null, "none"));
  return card({ title: "Rules", aside: h("span.faint.small", null, "They apply in this order, after the blocklist.") }, body(facts([
    ["Deny", list(deny)],
    ["Ask", list(ask)],
    ["Allow", list(allow)],
    ["Verifier", list(verifier)],
    ["All else", otherwise === "escalate" ? "waits for a person" : "is approved, once"],
    ["Policy", file ? h("code", { title: file }, file.split("/").at(-1)) : h("span.faint", null, "No recipe holds one, so these are the defaults.")],
  ])));
}
