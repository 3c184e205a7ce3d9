// A draft is a person's changes to one file, kept in step with the server's view of them.

import { get, post, query } from "../lib/api.js";
import { holdDraft } from "../shell/drafts.js";
import { describe } from "../ui/toast.js";

const typingPause = 200;

/**
 * @template {import("./types.js").Source} R
 * @template Changes
 */
export class Draft {
  /** @type {R} the file as it was when the changes began */
  opened = /** @type {any} */ (null);
  /** @type {R} the file as it is now */
  stored = this.opened;
  /** @type {R} the file as it is now, with the changes */
  preview = this.opened;
  /** Why the preview is not that of the latest changes, if it could not be had. */
  failure = "";
  #asked = 0;
  #latest = Promise.resolve();
  #timer = 0;

  /**
   * @param {object} about
   * @param {string} about.source where to GET the file
   * @param {string} about.actions the path that /preview and /save are under
   * @param {() => Changes} about.none makes a set of no changes
   * @param {(changes: Changes) => number} about.count
   * @param {() => void} [about.gather] turns what is only typed into changes, before they are validated or saved
   * @param {import("../shell/routes.js").Visit} visit
   */
  constructor(about, visit) {
    this.about = about;
    this.visit = visit;
    this.changes = about.none();
    holdDraft(() => this.count > 0, visit.signal);
  }

  get count() {
    return this.about.count(this.changes);
  }

  get conflict() {
    return this.stored.digest !== this.opened.digest;
  }

  /** load follows the file, but never from under a change. */
  async load() {
    this.stored = await get(this.about.source);
    if (!this.count) this.opened = this.stored;
    await this.check();
  }

  /** touch follows a change, once the typing pauses. */
  touch() {
    if (!this.count) this.opened = this.stored;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.check().then(this.visit.redraw), typingPause);
    this.visit.redraw();
  }

  /** check has the changes validated. If a later check overtakes it, it waits for that one's answer. */
  async check() {
    clearTimeout(this.#timer);
    this.#latest = this.#ask();
    for (let awaited; awaited !== this.#latest; ) await (awaited = this.#latest);
  }

  async #ask() {
    const asked = ++this.#asked;
    try {
      const preview = this.count ? await query(`${this.about.actions}/preview`, this.changes) : this.stored;
      if (asked === this.#asked) [this.preview, this.failure] = [preview, ""];
    } catch (error) {
      if (asked === this.#asked) this.failure = describe(error);
    }
  }

  /** save reports whether it did. What is typed meanwhile stays a change. */
  async save() {
    const sent = JSON.stringify(this.changes);
    await this.load();
    if (this.conflict || this.preview.problems.length) return false;
    this.opened = this.stored = this.preview = await post(`${this.about.actions}/save`, { ...JSON.parse(sent), digest: this.opened.digest });
    if (sent === JSON.stringify(this.changes)) this.discard();
    return true;
  }

  /** rebase keeps the changes, and takes the file as it now is to be what they are made to. */
  rebase() {
    this.opened = this.stored;
    this.touch();
  }

  discard() {
    this.changes = this.about.none();
    this.preview = this.stored;
    this.touch();
  }
}
