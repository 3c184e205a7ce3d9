// The editor of the gate's Policy: its rules, its default and its blocklist.

import { APIError } from "../lib/api.js";
import { byID, h } from "../lib/dom.js";
import { holdDraft } from "../shell/drafts.js";
import { button, segments } from "../ui/controls.js";
import { body, card, notice, prose, table } from "../ui/parts.js";
import { describe } from "../ui/toast.js";
import { Draft } from "./draft.js";
import { baseName, conflictNotice, problemList, problemText, saveBar } from "./saving.js";
import { yaml } from "./source.js";

/** @import {Policy} from "../lib/types.js" */
/** @import {PolicyRecipe, RuleChange} from "./types.js" */

const lists = [
  { list: "deny", title: "Deny", about: "Waits for a person every time.", example: "Bash(npm publish:*)" },
  { list: "ask", title: "Ask", about: "Waits for a person, until it is learned from your approvals.", example: "Bash(git push:*)" },
  { list: "allow", title: "Allow", about: "Goes ahead without the verifier.", example: "Bash(go test:*)" },
];
const blocked = { list: "blocklist.add", title: "Your own entries", about: "As firm as the built-in ones.", example: "Bash(terraform destroy:*)" };

/**
 * policyEditor returns what a page loads and shows. Make it once for a visit.
 * @param {import("../shell/routes.js").Visit} visit
 */
export function policyEditor(visit) {
  /** @type {Draft<PolicyRecipe, {default: string, changes: RuleChange[]}>} */
  const draft = new Draft({
    source: "/api/gate/policy",
    actions: "/api/gate/policy",
    none: () => ({ default: "", changes: /** @type {RuleChange[]} */ ([]) }),
    count: (all) => all.changes.length + (all.default ? 1 : 0),
    gather: () => Object.keys(typed).forEach(add),
  }, visit);
  /** What is in each list's box, and not added yet. @type {Record<string, string>} */
  const typed = {};
  let refusal = "";
  holdDraft(() => Object.values(typed).some(Boolean), visit.signal);

  /** @param {string} list */
  function add(list) {
    const rule = typed[list]?.trim();
    typed[list] = "";
    if (rule) change(list, rule, false);
  }

  /** @param {string} list */
  function rulesOn(list) {
    const own = draft.changes.changes.filter((c) => c.list === list);
    const kept = draft.opened.lists[list].filter((rule) => !own.some((c) => c.rule === rule));
    return [...new Set([...kept, ...own.filter((c) => !c.remove).map((c) => c.rule)])];
  }

  /** @param {string} list @param {string} rule @param {boolean} remove */
  function change(list, rule, remove) {
    draft.changes.changes = draft.changes.changes.filter((c) => c.list !== list || c.rule !== rule);
    if (draft.opened.lists[list].includes(rule) === remove) draft.changes.changes.push({ list, rule, remove });
    draft.touch();
  }

  /** @param {typeof blocked} about */
  function ruleList({ list, title, about, example }) {
    const id = `rule-${list.replace(".", "-")}`;
    const problems = draft.preview.problems.filter((p) => p.field === list);
    /** @param {SubmitEvent} event */
    const onsubmit = (event) => (event.preventDefault(), add(list));
    /** @param {string} rule */
    const remove = (rule) => (change(list, rule, true), byID(id).focus()); // the button that had the focus is gone
    return h("div.rules", { key: list, role: "group", "aria-label": title },
      h("div", null, h("strong", null, title), h("p.faint.small", null, about)),
      h("div.stack.tight", null,
        rulesOn(list).length > 0 && h("ul.cluster", null, rulesOn(list).map((rule) =>
          h("li.command", { key: rule, class: !draft.opened.lists[list].includes(rule) && "fresh" },
            h("code", null, rule), button("", () => remove(rule), { kind: "quiet small", mark: "cross", name: `Remove ${rule}` })))),
        h("form", { onsubmit },
          h("input.code", { id, value: typed[list] ?? "", oninput: (event) => ((typed[list] = event.target.value), visit.redraw()),
            placeholder: `Such as ${example}`, "aria-label": `${title}: a new rule`,
            autocomplete: "off", autocapitalize: "off", spellcheck: "false", "aria-invalid": String(problems.length > 0) }),
          h("button.button", { "aria-label": `Add to ${title}` }, "Add")),
        problems.map((p) => h("p.bad.toned.small", null, problemText(p)))));
  }

  function otherwise() {
    /** @param {string} value */
    const choose = (value) => ((draft.changes.default = value === draft.opened.default ? "" : value), draft.touch());
    return h("div.rules", null,
      h("div", null, h("strong", null, "All else"), h("p.faint.small", null, "What no rule covers.")),
      h("div", null, segments("All else", [{ value: "approve", text: "Approve" }, { value: "escalate", text: "Wait for a person" }], draft.changes.default || draft.opened.default, choose)));
  }

  /** @param {Policy} policy */
  function builtIn({ blocklist }) {
    const off = rulesOn("blocklist.remove");
    const unknown = off.filter((id) => !blocklist.entries.some((e) => e.id === id)).map((id) => ({ id, description: "there is no such entry", example: "" }));
    return table([
      { name: "Entry", kind: "title", cell: (e) => h("label.tick", null,
        h("input", { type: "checkbox", checked: !off.includes(e.id), onchange: (event) => change("blocklist.remove", e.id, event.target.checked) }), h("strong", null, e.id)) },
      { name: "Stops", kind: "wide", cell: (e) => [h("span.soft", null, prose(e.description)), e.example && h("p.faint", null, h("code", null, e.example))] },
    ], [...unknown, ...blocklist.entries], (e) => e.id);
  }

  /** @param {Policy} policy */
  function editor(policy) {
    const { preview, stored } = draft;
    return [
      conflictNotice(draft),
      h("div.studio.lopsided", null,
        h("div.stack", null,
          card({ title: "Rules", aside: h("span.faint.small", null, "They apply in this order, after the blocklist.") }, lists.map(ruleList),
            policy.verifier.length > 0 && h("div.rules", null, h("div", null, h("strong", null, "Verifier")), h("p", null, h("code", null, policy.verifier.join(", ")))),
            otherwise()),
          card({ title: "Blocklist", aside: h("span.faint.small", null, "These always wait for a person. No allow rule overrides them.") }, ruleList(blocked), builtIn(policy))),
        h("div.stack.beside", null, h("section.card", { "aria-label": "Preview" },
          h("header", null, h("h2", { title: preview.file }, baseName(preview.file)), !stored.digest && h("span.faint.small", null, "Saving creates it")),
          yaml(preview, stored.yaml), problemList(preview),
          body(h("p.faint.small.after", null, "A run keeps the Policy that it started with."))))),
      saveBar(draft, () => {}),
    ];
  }

  return {
    /** load takes a file that cannot be edited as something to show, since the rest of the page still works. */
    async load() {
      refusal = await draft.load().then(() => "", (error) => (error instanceof APIError && [409, 500].includes(error.status) ? describe(error) : Promise.reject(error)));
    },
    /** @param {Policy} policy @param {() => import("../lib/dom.js").Child} readOnly */
    view: (policy, readOnly) => refusal || !draft.opened
      ? [refusal && notice({ tone: "plain", mark: "info", title: "The Policy cannot be edited here" }, h("p.soft", null, prose(refusal))), readOnly()]
      : editor(policy),
  };
}
