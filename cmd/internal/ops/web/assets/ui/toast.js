// Toasts tell of something that has just happened, and never take focus.

import { byID, h, render } from "../lib/dom.js";
import { icon } from "./icons.js";

/** @import {Child, Tag} from "../lib/dom.js" */

const most = 4;
const lifetime = 8000;

/** @type {Tag[]} */
let shown = [];
let serial = 0;

/**
 * toast shows a message for a while. A bad one stays until it is dismissed.
 * @param {import("./parts.js").Tone} tone
 * @param {import("./icons.js").Icon} mark
 * @param {Child} title
 * @param {Child} [detail]
 */
export function toast(tone, mark, title, detail) {
  const key = ++serial;
  const dismiss = () => show(shown.filter((t) => t.props.key !== key));
  show([...shown, h("div.toast", { key, class: tone }, icon(mark),
    h("div", null, h("strong", null, title), detail && h("p.soft.small", null, detail)),
    h("button.button.quiet.small", { type: "button", "aria-label": "Dismiss", onclick: dismiss }, icon("cross")))]);
  if (tone !== "bad") setTimeout(dismiss, lifetime);
}

/** @param {unknown} error */
export function toastError(error) {
  toast("bad", "alert", "That did not work", describe(error));
}

/** describe gives an error's cause, and its fix on a line of its own. @param {unknown} error */
export function describe(error) {
  return error instanceof Error ? error.message : String(error);
}

/** @param {Tag[]} toasts */
function show(toasts) {
  shown = toasts.slice(-most);
  render(byID("toasts"), shown);
}
