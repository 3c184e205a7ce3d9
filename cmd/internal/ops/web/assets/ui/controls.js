// The pieces that a person operates.

import { h } from "../lib/dom.js";
import { number } from "../lib/format.js";
import { icon } from "./icons.js";
import { toast, toastError } from "./toast.js";

/** @import {Child} from "../lib/dom.js" */
/** @import {Icon} from "./icons.js" */

/**
 * button does something, once at a time, and reports a failure as a toast. It is
 * marked busy rather than disabled meanwhile, since that would drop its focus.
 * @param {string} text
 * @param {() => unknown} action
 * @param {{kind?: string, mark?: Icon, name?: string}} [look] kind is any of primary, danger, quiet and small; name is for those who cannot see the context
 */
export function button(text, action, { kind, mark, name } = {}) {
  /** @param {Event} event */
  async function onclick(event) {
    const self = /** @type {HTMLElement} */ (event.currentTarget);
    if (self.ariaBusy) return;
    self.ariaBusy = "true";
    try {
      await action();
    } catch (error) {
      toastError(error);
    }
    self.ariaBusy = null;
  }
  return h("button.button", { type: "button", class: kind, "aria-label": name, onclick }, mark && icon(mark), text);
}

/** field labels a control. @param {string} name @param {Child} control @param {Child} [help] */
export function field(name, control, help) {
  return h("label.field", null, h("span", null, name), control, help && h("span.faint.small", null, help));
}

/** search is the box that `/` goes to. @param {string} name @param {string} value @param {(text: string) => void} change */
export function search(name, value, change) {
  return h("div.search", { role: "search" }, icon("search"),
    h("input", { type: "search", placeholder: name, "aria-label": name, autocomplete: "off", value, oninput: (e) => change(e.target.value) }),
    h("kbd", { "aria-hidden": "true" }, "/"));
}

/** matches reports whether every word of a search is in some text. @param {string} query @param {...(string | null)} texts */
export function matches(query, ...texts) {
  const all = texts.join(" ").toLowerCase();
  return query.toLowerCase().split(/\s+/).every((word) => all.includes(word));
}

/**
 * segments picks one of a few.
 * @param {string} name
 * @param {{value: string, text: string, count?: number}[]} options
 * @param {string} chosen
 * @param {(value: string) => void} choose
 */
export function segments(name, options, chosen, choose) {
  return h("div.segments", { role: "group", "aria-label": name }, options.map(({ value, text, count }) =>
    h("button", { key: value, type: "button", "aria-pressed": String(value === chosen), onclick: () => choose(value) },
      text, count !== undefined && h("span.number", null, number(count)))));
}

/** command shows something to type in a terminal. @param {string} text */
export function command(text) {
  async function copy() {
    await navigator.clipboard.writeText(text);
    toast("plain", "copy", "Copied");
  }
  const canCopy = isSecureContext;
  return h("span.command", null, h("code", null, text), canCopy && button("", copy, { kind: "quiet small", mark: "copy", name: `Copy ${text}` }));
}
