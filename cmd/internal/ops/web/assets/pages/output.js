// A run's output as it grows: the raw log, or an agent's conversation.

import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { segments } from "../ui/controls.js";
import { card, prose } from "../ui/parts.js";
import { describe } from "../ui/toast.js";
import { conversation } from "./conversation.js";

/** @import {Conversation, LogPart} from "../lib/types.js" */

const pollEvery = 700;
const tailBytes = 256 * 1024;
const mostCharacters = 2 * tailBytes;

const escapes = /\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(\x07|\x1b\\))/g;

/** plain leaves out a terminal's codes, and what a carriage return would have written over. @param {string} text */
function plain(text) {
  return text.replace(escapes, "").split("\n").map((line) => line.split("\r").findLast(Boolean) ?? "").join("\n");
}

/**
 * followOutput reads a run's output until it ends or the person leaves.
 * @param {import("../shell/routes.js").Visit} visit
 */
export function followOutput({ name: id, redraw, signal }) {
  const log = { text: "", next: -tailBytes, cut: false, done: false };
  /** @type {Conversation | undefined} */
  let talk;
  let [agent, raw, reading, failure, elsewhere] = [false, false, false, "", ""];

  /** @returns {Promise<boolean>} whether there is more to read at once */
  async function read() {
    if (agent && !raw) {
      talk = await get(`/api/runs/${id}/conversation`);
      elsewhere = talk?.elsewhere ?? "";
      return false;
    }
    /** @type {LogPart} */
    const part = await get(`/api/runs/${id}/log?offset=${log.next}`);
    elsewhere = part.elsewhere ?? "";
    if (part.offset !== Math.max(0, log.next)) Object.assign(log, { text: "", cut: part.offset > 0 });
    Object.assign(log, { text: log.text + part.text, next: part.next_offset, done: part.done && !part.more });
    if (log.text.length > mostCharacters) Object.assign(log, { text: log.text.slice(-tailBytes), cut: true });
    return part.more;
  }

  const done = () => (agent && !raw ? talk?.done : log.done);

  async function follow() {
    if (reading) return;
    reading = true;
    while (!done() && !signal.aborted) {
      failure = "";
      const began = performance.now();
      const more = await read().catch((error) => ((failure = describe(error)), false));
      if (!signal.aborted) keepAtEnd(redraw);
      if (failure) break; // the page's next load tries again
      // A conversation is read whole each time, so a long one is asked for less often.
      const pause = Math.max(pollEvery, 4 * (performance.now() - began));
      if (!more && !done()) await new Promise((resolve) => setTimeout(resolve, pause));
    }
    reading = false;
  }

  function content() {
    const props = { key: raw, id: "output", tabindex: 0, role: "region", "aria-label": "Output" };
    const text = plain(log.text);
    const nothing = !elsewhere && h("p.faint", null, done() ? "It printed nothing." : !failure && "Waiting for output…");
    if (agent && !raw) return h("div.output.talk", props, talk?.entries.length ? conversation(talk) : nothing);
    return h("div.output.log", props, log.cut && h("p.faint.small", null, "Earlier output is left out. The full log has it."), text ? h("pre", null, text) : nothing);
  }

  return {
    /** @param {boolean} hasAgent */
    start(hasAgent) {
      agent = hasAgent;
      follow();
    },
    /** @param {import("../lib/dom.js").Child} footer */
    view(footer) {
      const views = [{ value: "", text: "Conversation" }, { value: "raw", text: "Raw stream" }];
      const aside = h("div.cluster", null,
        agent && segments("View", views, raw ? "raw" : "", (value) => ((raw = value === "raw"), redraw(), follow())),
        h("a.button.quiet.small", { href: `/api/runs/${id}/raw`, target: "_blank" }, "Full log"));
      return card({ title: "Output", aside }, failure && h("p.body.bad.toned", null, failure), elsewhere && h("p.body.soft.small", null, prose(elsewhere[0].toUpperCase() + elsewhere.slice(1)), "."), content(), footer);
    },
  };
}

/** keepAtEnd follows new output, unless a person has scrolled back or is selecting. @param {() => void} change */
function keepAtEnd(change) {
  const box = document.getElementById("output");
  const atEnd = !box || (box.scrollHeight - box.scrollTop - box.clientHeight < 8 && getSelection()?.type !== "Range");
  change();
  if (atEnd) document.getElementById("output")?.scrollTo(0, 1e9);
}
