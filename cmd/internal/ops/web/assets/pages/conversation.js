// An agent's conversation, and the box for steering it.

import { post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, number } from "../lib/format.js";
import { holdDraft } from "../shell/drafts.js";
import { button } from "../ui/controls.js";
import { icon } from "../ui/icons.js";
import { quote } from "../ui/parts.js";
import { toast } from "../ui/toast.js";

/** @import {Conversation, Entry} from "../lib/types.js" */

/** @param {Conversation} talk */
export function conversation({ entries, omitted }) {
  return [
    omitted > 0 && h("p.faint.small", null, `The first ${number(omitted)} entries are left out. The full log has them.`),
    entries.map((e, i) => h("div", { key: omitted + i }, entry(e))),
  ];
}

/** @param {Entry} entry */
function entry({ kind, text, tool }) {
  switch (kind) {
    case "session":
      return h("p.session", null, text);
    case "said":
      return h("div.marked.info", null, icon("spark"), h("div.said", null, text));
    case "call":
      return h("div.marked.call.plain", null, icon("terminal"), h("div", null, h("pre", null, h("strong", null, tool), text)));
    case "result":
      return h("div.result", null, quote(text));
    case "folded":
      return h("details", null, h("summary", null, count(text.trim().split("\n").length, "start-up warning")), quote(text));
    case "warning":
    case "retry":
      return h("div.marked.warn", null, icon(kind === "retry" ? "refresh" : "alert"), h("div.soft", null, kind === "retry" && "Retrying: ", text));
    case "error":
      return h("div.marked.bad", null, icon("failed"), h("div.toned", null, text));
    default:
      return h("pre.soft", null, text);
  }
}

/**
 * steering returns the view of a composer. It outlasts the run while it holds unsent words.
 * @param {import("../shell/routes.js").Visit} visit
 * @returns {(live: boolean) => import("../lib/dom.js").Child}
 */
export function steering({ name: id, redraw, signal }) {
  let text = "";
  holdDraft(() => text.trim() !== "", signal);

  /** @param {boolean} followUp */
  async function send(followUp) {
    const sent = text;
    if (!sent.trim()) return document.getElementById("steer")?.focus();
    await post(`/api/runs/${id}/steer`, { text: sent, follow_up: followUp });
    if (text === sent) text = "";
    redraw();
    toast("good", "send", "Sent", followUp ? "The agent gets it when it has finished its prompt." : "The agent gets it at its next tool call or phase.");
  }

  return (live) => (live || text) && h("div.composer", null,
    h("textarea", { id: "steer", rows: 2, "aria-label": "Steer the agent", placeholder: "Tell the agent something as it works", value: text, oninput: (e) => ((text = e.target.value), redraw()) }),
    h("div.cluster", null,
      h("span.faint.small", null, live ? "It is read at the next tool call." : "The run has ended, so this cannot be sent."),
      live && h("div.cluster", null, button("Send as follow-up", () => send(true), { kind: "small" }), button("Steer", () => send(false), { kind: "primary small", mark: "send" }))));
}
