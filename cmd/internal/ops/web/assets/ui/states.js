// How the state of a job, a run or a repair looks: a colour, and always a shape and a word too.

import { label } from "../lib/format.js";
import { chip } from "./parts.js";

/** @typedef {[tone: import("./parts.js").Tone, mark: import("./icons.js").Icon, text?: string]} Look */

/** @type {Record<string, Look>} */
const looks = {
  healthy: ["good", "check"],
  self_healed: ["good", "heal", "Self-healed"],
  new: ["plain", "ring"],
  failing: ["warn", "cross"],
  recovering: ["warn", "probe"],
  waiting: ["plain", "clock"],
  needs_attention: ["bad", "alert"],
  needs_setup: ["warn", "setup"],
  held: ["bad", "pause"],
  unaccepted: ["info", "edit"],
  invalid: ["bad", "file"],
  disabled: ["plain", "off"],
  deprecated: ["plain", "off"],

  pending: ["plain", "clock"],
  running: ["info", "spinner"],
  paused: ["info", "pause"],
  succeeded: ["good", "check"],
  failed: ["bad", "cross"],
  needs_you: ["bad", "alert"],
  cancelled: ["plain", "stop"],

  passed: ["good", "check"],
  fixed: ["good", "heal"],
  flaky: ["warn", "refresh"],
  blocked: ["bad", "alert"],
};

/** look falls back to a plain one, for a state that a later server may add. @param {string} state */
export function look(state) {
  const [tone, mark, text = label(state)] = looks[state] ?? ["plain", "ring"];
  return { tone, mark, text };
}

/** @param {string} state */
export function stateChip(state) {
  const { tone, mark, text } = look(state);
  return chip(tone, mark, text);
}
