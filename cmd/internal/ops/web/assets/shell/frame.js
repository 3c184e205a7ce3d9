// What surrounds every page, and what stands in for one that cannot be shown.

import { APIError, post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { number } from "../lib/format.js";
import { button, command } from "../ui/controls.js";
import { icon } from "../ui/icons.js";
import { empty } from "../ui/parts.js";
import { describe } from "../ui/toast.js";
import { find, routes } from "./routes.js";

/** @import {Child} from "../lib/dom.js" */

/**
 * @typedef {object} Standing
 * @property {"connecting" | "live" | "lost"} link
 * @property {boolean} loggedOut
 * @property {boolean} outdated the server has newer pages than these
 * @property {number} inbox
 * @property {unknown} failure why the last load failed, if it did
 * @property {string} unread what the last load could not read, if anything
 */

/** @param {Standing} standing */
export function sidebar({ link, loggedOut, inbox }) {
  const { route } = find();
  const [tone, text] = { connecting: ["plain", "Connecting"], live: ["good", "Live"], lost: ["warn", "Offline"] }[link];
  return [
    h("a.brand", { href: "/" }, h("img", { src: "/assets/icon.svg", alt: "", width: 24, height: 24 }), "walle"),
    !loggedOut && [
      h("nav", { "aria-label": "Pages" }, routes.map(({ path, link }) => link &&
        h("a", { href: path, "aria-current": path === (route?.section ?? route?.path) && "page" }, icon(link[1]), link[0],
          path === "/recovery" && inbox > 0 && h("span.count.bad", null, number(inbox), h("span.unseen", null, " waiting"))))),
      h("div.link-state", { class: tone }, h("span", { id: "link" }, text), button("Log out", () => post("/api/logout"), { kind: "quiet small" })),
    ],
  ];
}

/** @param {Standing} standing @param {boolean} showing whether a page is on show */
export function banners({ link, loggedOut, outdated, failure, unread }, showing) {
  let trouble = null;
  if (loggedOut) trouble = banner("logged-out", "warn", ["You are logged out. Open a link from ", h("code", null, "walle web link"), " in another tab."], "Your work here is kept.");
  else if (link === "lost") trouble = banner("offline", "warn", "Disconnected. Trying again…", "What you see may be out of date. Jobs run without this page.");
  else if (failure) trouble = banner("failure", "bad", "This page is out of date.", describe(failure), true);
  else if (unread) trouble = banner("unread", "bad", "This page is incomplete.", unread, true);
  return [
    outdated && banner("update", "info", "walle was updated.", "Reload when you have finished what you are doing.", false,
      button("Reload now", () => location.reload(), { kind: "primary small" })),
    showing && trouble,
  ];
}

/**
 * banner leaves out its detail on a phone, unless it is needed.
 * @param {string} id @param {string} tone @param {Child} text @param {string} detail @param {boolean} [needed] @param {Child} [action]
 */
function banner(id, tone, text, detail, needed, action) {
  return h("div.banner", { key: id, id, class: tone }, icon(tone === "info" ? "refresh" : "alert"),
    h("p", null, h("strong", null, text), " ", h("span.soft", { class: !needed && "detail" }, detail)), action);
}

export function loading() {
  return h("div.skeleton", { role: "status" }, h("span.unseen", null, "Loading"), h("div"), h("div"), h("div"));
}

export function loggedOut() {
  return h("div.card", null, empty("key", "You are not logged in",
    "Run this where walle runs, and open the link that it prints. Each link works once.", command("walle web link")));
}

/** @param {unknown} error @param {() => unknown} retry */
export function failed(error, retry) {
  return h("div.card", null, error instanceof APIError && error.status === 404
    ? empty("search", "Not found", describe(error), h("a.button", { href: "/" }, "Go to the overview"))
    : empty("alert", "This page cannot be shown", describe(error), button("Try again", retry, { mark: "refresh" })));
}
