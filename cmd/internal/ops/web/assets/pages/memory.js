// Memory: what repairs have claimed about root causes, and how far each claim is trusted.

import { get, post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { label, number } from "../lib/format.js";
import { param, setParam } from "../shell/router.js";
import { button, field, matches, search, segments } from "../ui/controls.js";
import { ask } from "../ui/dialog.js";
import { body, chip, empty, facts, heading, runLink, when } from "../ui/parts.js";
import { toast } from "../ui/toast.js";

/** @import {Claim} from "../lib/types.js" */

const states = [
  ["proposed", "An agent said so, and nothing has shown it. These are never given to a repair."],
  ["verified", "walle saw the fix pass. These are given to a repair of a like failure."],
  ["attested", "A person vouched for these. They are given to a repair of a like failure."],
  ["rejected", "A person found these wrong. They are never given to a repair."],
];

const pageSize = 50;

/**
 * @param {import("../shell/routes.js").Visit} visit
 * @returns {import("../shell/routes.js").Page<Record<string, Claim[]>>}
 */
export function memoryPage({ redraw }) {
  let limit = pageSize;
  /** The state to open on, chosen once so that the page does not jump. @type {string[] | undefined} */
  let first;
  /** @param {string} name @returns {(value: string) => void} */
  const filter = (name) => (value) => (setParam(name, value), redraw());

  /** @param {Record<string, Claim[]>} memory */
  function claims(memory) {
    first ??= states.find(([s]) => memory[s].length) ?? states[0];
    const [state, meaning] = states.find(([s]) => s === param("state")) ?? first;
    /** @param {string} s */
    const of = (s) => memory[s].filter((c) => matches(param("q"), c.root_cause, c.prevention, c.context, c.category, c.project, ...c.files, ...c.tests));
    const found = of(state);
    return [
      h("div.toolbar", null,
        segments("State", states.map(([value]) => ({ value, text: label(value), count: of(value).length })), state, filter("state")),
        search("Search claims", param("q"), filter("q"))),
      found.length ? [h("p.faint.small", null, meaning), found.slice(0, limit).map(claim)] : h("div.card", null, empty("layers", `No ${state} claims`, meaning)),
      found.length > limit && button(`Show more (${number(found.length - limit)} left)`, () => ((limit += pageSize), redraw()), { kind: "quiet" }),
    ];
  }

  return {
    title: "Memory",
    load: () => get("/api/memory"),
    view: (memory) => [
      heading({ title: "Memory", about: "The root causes that repairs have found. Only those that are verified or attested are used again." }),
      states.some(([s]) => memory[s].length) ? claims(memory)
        : h("div.card", null, empty("layers", "Nothing is remembered yet", ["Each repair by ", h("code", null, "walle fix"), " leaves a claim about what went wrong, for you to attest or reject."])),
    ],
  };
}

/** @param {Claim} c */
function claim(c) {
  /** @param {string[]} names */
  const codes = (names) => names.length > 0 && h("code", null, names.join(", "));
  return h("section.card", { key: c.id, "aria-label": c.root_cause },
    h("header", null,
      h("div.grow.stack.tight", null, h("h2", null, c.root_cause),
        h("div.cluster.faint.small", null, chip("plain", null, label(c.category.toLowerCase())), c.domain, h("span", null, when(c.proposed_at)), c.run && runLink(c.run))),
      h("div.cluster", null,
        c.state !== "rejected" && button("Reject…", () => judge(c, "reject"), { kind: "small" }),
        c.state !== "attested" && button("Attest…", () => judge(c, "attest"), { kind: "small", mark: "check" }))),
    body(facts([["Context", c.context], ["Prevention", c.prevention], ["Project", codes([c.project])], ["Files", codes(c.files)], ["Tests", codes(c.tests)], ["Note", c.note]])));
}

/** @param {Claim} claim @param {"attest" | "reject"} verb */
function judge({ id, root_cause }, verb) {
  /** @param {FormData} form */
  async function submit(form) {
    await post(`/api/memory/${id}/${verb}`, Object.fromEntries(form));
    toast("good", "check", `The claim is ${verb}ed`);
  }
  ask({ title: `${label(verb)} this claim?`, verb: label(verb), submit },
    h("p.soft", null, root_cause), field("Note", h("textarea", { name: "note", rows: 2 }), "Optional. It is kept with the claim."));
}
