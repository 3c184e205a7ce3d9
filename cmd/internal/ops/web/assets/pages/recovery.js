// Recovery: the runs whose outcome a person must judge, and the rest of the inbox.

import { get, post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { label, number } from "../lib/format.js";
import { button, command } from "../ui/controls.js";
import { body, bullets, card, chip, empty, heading, jobLink, prose, quote, when } from "../ui/parts.js";
import { reconcileButton, reviewButton } from "./actions.js";

/** @import {Incident, Item} from "../lib/types.js" */

const listed = 100;

/** @returns {import("../shell/routes.js").Page<{runs: Incident[], others: Item[]}>} */
export function recoveryPage() {
  return {
    title: "Recovery",
    async load() {
      /** @type {[{runs: Incident[]}, {items: Item[]}]} */
      const [{ runs }, { items }] = await Promise.all([get("/api/recovery"), get("/api/inbox")]);
      const shown = new Set(runs.map((run) => run.id));
      return { runs, others: items.filter((item) => !shown.has(item.run ?? "")) };
    },
    view: ({ runs, others }) => [
      heading({ title: "Recovery", about: "When walle cannot tell what a run did, it asks you. It never guesses, and never repeats the work." }),
      runs.length ? [runs.slice(0, listed).map(incident), rest(runs, "walle recovery ls")]
        : h("div.card", null, empty("done", "No run waits for you", "One comes here if it is interrupted part of the way through its work, or hits a ceiling.")),
      others.length > 0 && card({ title: "Also in the inbox", id: "inbox" }, h("ul.items", null, others.slice(0, listed).map(item))),
      rest(others, "walle inbox"),
    ],
  };
}

/** @param {unknown[]} all @param {string} lister */
function rest(all, lister) {
  return all.length > listed && h("p.faint.small", null, `These are the oldest ${listed} of ${number(all.length)}. `, h("code", null, lister), " has them all.");
}

/** @param {Incident} run */
function incident(run) {
  return h("section.card", { key: run.id, "aria-label": run.id },
    h("header", null,
      h("div.cluster", null, h("h2", null, h("a.name", { href: `/runs/${run.id}` }, run.id)),
        run.holding && chip("bad", "pause", "Holding its job"), run.review && chip("plain", "check", "Reviewed"),
        h("span.faint.small", null, "started ", when(run.started_at))),
      h("div.cluster", null,
        h("a.button", { href: `/jobs/${run.job}` }, "Open automation"), !run.review && reviewButton(run.id), reconcileButton(run))),
    body(quote(run.error), findings(run)));
}

/** findings lays out what there is to go on. @param {Incident} run */
export function findings({ known, unknown, check }) {
  /** @type {[string, string[]][]} */
  const lists = [["What is known", known], ["What is not known", unknown], ["What to check", check]];
  return h("div.findings", null, lists.map(([title, lines]) => lines.length > 0 && h("div.stack.tight", null, h("h3", null, title), bullets(lines))));
}

/** @param {Item} item */
function item({ id, type, job, message, next, since }) {
  let step = job ? h("a.button.small", { href: `/jobs/${job}`, "aria-label": `Open ${job}` }, "Open job") : next && command(next);
  if (next?.startsWith("walle inbox review")) step = button("Mark reviewed", () => post("/api/inbox/review", { id }), { kind: "small" });
  return h("li.toolbar", { key: id },
    h("div.grow", null,
      h("p", null, job ? jobLink(job) : h("strong", null, "walle"), h("span.faint.small", null, ` · ${label(type.replace("skill_", ""))} · `, when(since))),
      h("p.soft.small", null, prose(message))),
    step);
}
