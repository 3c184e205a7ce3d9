// New releases of walle: a line while there is nothing to do, and a notice otherwise.

import { post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { button } from "../ui/controls.js";
import { ask } from "../ui/dialog.js";
import { notice, quote, when } from "../ui/parts.js";

/**
 * @typedef {object} Update
 * @property {string} version
 * @property {"no_feed" | "unchecked" | "check_failed" | "no_release" | "unversioned" | "available" | "up_to_date"} status
 * @property {string | null} latest
 * @property {boolean} available
 * @property {string | null} checked_at
 * @property {string | null} error
 * @property {boolean} installing
 * @property {{from: string, to: string, error: string | null} | null} last_update
 */

/** @param {Update} update */
export function updateNotice({ version, status, latest, available, checked_at, error, installing, last_update: last }) {
  if (status === "no_feed") return null;
  if (installing) return h("div", { id: "release" }, notice({ tone: "plain", mark: "spinner", title: "Updating walle" }));
  const failed = last?.error && last.from === version ? last : null;
  const check = button("Check", () => post("/api/update/check"), { kind: "small", name: "Check for updates" });
  if (!available && !error) {
    const standing = status === "up_to_date" ? "up to date" : latest ? `the latest release is ${latest}` : checked_at && "no release yet";
    return h("div.cluster.faint.small", { id: "release" },
      h("span", null, `walle ${version} · `, standing ? [standing, ", checked ", when(checked_at)] : "not checked for updates"), check);
  }
  const install = () => ask({ title: `Install walle ${latest}?`, verb: "Install", submit: () => post("/api/update/install", { expect: latest }) },
    h("p.soft", null, `Runs in progress finish on ${version}, which also stays if the new one does not start.`));
  return h("div", { id: "release" }, notice({
    tone: error || failed ? "warn" : "plain",
    mark: error || failed ? "alert" : "info",
    title: available ? `walle ${latest} is available` : "The check for updates failed",
    actions: [check, available && button("Install", install, { kind: "small primary" })],
  },
  available && h("p.soft", null, `This is ${version}.`, error && " The last check failed."), quote(error),
  failed && [h("p.soft", null, `The update to ${failed.to} did not take.`), quote(failed.error)]));
}
