// The controls of the recipe form, each tied to one of the server's fields.

import { h } from "../lib/dom.js";
import { prose } from "../ui/parts.js";
import { problemText } from "./saving.js";

/** @import {Child, Props} from "../lib/dom.js" */
/** @import {Recipe} from "./types.js" */
/** @typedef {{name: string, template: string, changes: Record<string, string>}} Changes */
/** @typedef {import("./draft.js").Draft<Recipe, Changes>} RecipeDraft */

/** What each part of a trigger starts as, when another type is picked. @type {Record<string, string>} */
const freshTrigger = { schedule: "0 7 * * *", after: "", watch: "", watch_for: "changed", watch_text: "", watch_every: "", secret_env: "" };

export class Fields {
  /** @param {RecipeDraft} draft */
  constructor(draft) {
    this.draft = draft;
  }

  /** @param {string} name */
  has(name) {
    return name in this.draft.opened.fields;
  }

  /** @param {string} name */
  get(name) {
    const { changes, opened } = this.draft;
    return name === "name" ? changes.name : (changes.changes[name] ?? opened.fields[name] ?? "");
  }

  /** set keeps only what differs from the file, so that a field which is put back is not saved. @param {string} name @param {string} value */
  set(name, value) {
    const { changes } = this.draft.changes;
    if (name === "name") this.draft.changes.name = value;
    else if (value === this.draft.opened.fields[name] && !this.#isFresh(name)) delete changes[name];
    else changes[name] = value;
    if (name === "trigger") {
      for (const part of Object.keys(freshTrigger)) delete changes[part];
      if (changes.trigger) Object.assign(changes, freshTrigger);
    }
    this.draft.touch();
  }

  /** @param {string} name */
  #isFresh(name) {
    return name in freshTrigger && "trigger" in this.draft.changes.changes;
  }

  /** @param {string} name @param {string} title @param {Child} [help] @param {Props} [props] */
  text(name, title, help, props) {
    return this.#field(name, title, help, (shared) => h("input", { autocomplete: "off", autocapitalize: "off", spellcheck: "false", ...props, ...shared }));
  }

  /** @param {string} name @param {string} title @param {Child} [help] @param {Props} [props] */
  lines(name, title, help, props) {
    const rows = Math.min(14, Math.max(2, this.get(name).split("\n").length));
    return this.#field(name, title, help, (shared) => h("textarea", { rows, ...props, ...shared }));
  }

  /** @param {string} name @param {string} title @param {[value: string, text: string][]} options @param {Child} [help] */
  choice(name, title, options, help) {
    const value = this.get(name);
    const all = options.some(([v]) => v === value) ? options : [...options, [value, value]];
    return this.#field(name, title, help, ({ readonly, ...shared }) =>
      h("select", { ...shared, disabled: readonly }, all.map(([v, text]) => h("option", { key: v, value: v }, text))));
  }

  /** @param {string} name @param {string} title @param {Child} help @param {(shared: Props) => Child} control */
  #field(name, title, help, control) {
    const { opened, preview, changes } = this.draft;
    const locked = !this.#isFresh(name) && opened.locked[name];
    const untouched = name === "name" && !changes.name && !this.draft.count;
    const problem = !untouched && preview.problems.find((p) => p.field === name);
    const note = problem ? problemText(problem) : locked ? prose(`change this in the file: ${locked}.`) : help;
    const id = `field-${name}`;
    return h("div.field", { key: name, class: name in changes.changes && "changed" },
      h("span", null, h("label", { for: id }, title)),
      control({
        id, name, value: this.get(name), "aria-invalid": String(Boolean(problem)), "aria-describedby": note && `${id}-note` || null,
        oninput: (event) => this.set(name, event.target.value), ...(locked && { readonly: true }),
      }),
      note && h("p.small", { id: `${id}-note`, class: problem ? "bad toned" : "faint" }, note));
  }
}

/** countChanges takes a new trigger as one change, however many parts it has. @param {Changes} draft */
export function countChanges({ name, template, changes }) {
  const own = Object.keys(changes).filter((field) => !("trigger" in changes && field in freshTrigger));
  return own.length + (template && name ? 1 : 0);
}
