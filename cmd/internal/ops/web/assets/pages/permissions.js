// Permissions: what may be touched, and by which jobs.

import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { label, number } from "../lib/format.js";
import { param, setParam } from "../shell/router.js";
import { segments } from "../ui/controls.js";
import { listing } from "../ui/listing.js";
import { card, chip, empty, heading, table } from "../ui/parts.js";

/** @import {Grant, Pack} from "../lib/types.js" */
/** @typedef {Grant & {holders: Grant[]}} Target one target, with the grants of all that may touch it */

const mostNamed = 12;

/**
 * @param {import("../shell/routes.js").Visit} visit
 * @returns {import("../shell/routes.js").Page<{all: Target[], packs: Pack[]}>}
 */
export function permissionsPage({ redraw }) {
  const list = listing({
    title: "Targets",
    columns: [
      { name: "Surface", kind: "fit", cell: (t) => h("span.soft", null, label(t.surface)) },
      { name: "Target", kind: "wide", cell: (t) => h("code", null, t.target) },
      { name: "Enforcement", kind: "fit", cell: enforcement },
      { name: "Jobs", cell: holders },
    ],
    key,
    words: (t) => [t.surface, t.target, t.enforcement, ...t.holders.map((g) => g.job)],
  }, redraw);

  /** @param {Target[]} all */
  function bySurface(all) {
    /** @param {string} surface */
    const on = (surface) => all.filter((t) => !surface || t.surface === surface);
    const options = ["", ...new Set(all.map((t) => t.surface))].map((value) => ({ value, text: label(value || "all"), count: on(value).length }));
    return [h("div", null, segments("Surface", options, param("surface"), (value) => (setParam("surface", value), redraw()))), list(on(param("surface")))];
  }

  return {
    title: "Permissions",
    async load() {
      const { permissions, packs } = await get("/api/permissions");
      return { all: targets(permissions), packs };
    },
    view: ({ all, packs }) => [
      heading({ title: "Permissions", about: "What each job may touch, and whether walle can hold it to that." }),
      all.length ? bySurface(all) : h("div.card", null, empty("key", "No job has any permission", "Each valid recipe's are listed here.")),
      packs.length > 0 && packsCard(packs),
    ],
  };
}

/** Who signed a pack and which of its jobs may run are separate decisions, so each has a column. @param {Pack[]} packs */
function packsCard(packs) {
  return card({ title: "Packs" }, table([
    { name: "Pack", cell: (p) => [h("div", null, p.name), h("span.faint", null, p.source)] },
    { name: "Files", kind: "fit", cell: (p) => h("span", { title: p.problem ?? p.digest }, p.intact ? chip("good", "shield", "As pinned") : chip("warn", "info", "Changed")) },
    { name: "Publisher", cell: ({ publisher }) => [chip(publisher.trust === "trusted" ? "good" : "plain", "key", label(publisher.trust)), " ", publisher.key_id && h("code", { title: publisher.key }, publisher.key_id)] },
    { name: "Jobs", cell: (p) => h("ul.names", null, p.jobs.map(({ name, accepted }) =>
      h("li", { key: name }, h("a", { href: `/jobs/${name}` }, name), h("span.faint", null, accepted ? " (accepted)" : " (not accepted)")))) },
  ], packs, (p) => p.name));
}

/** @param {Grant} grant */
function key({ surface, target, enforcement }) {
  return `${surface} ${target} ${enforcement}`;
}

/** @param {Grant[]} grants @returns {Target[]} */
function targets(grants) {
  /** @type {Map<string, Target>} */
  const all = new Map();
  for (const grant of grants) {
    const target = all.get(key(grant)) ?? { ...grant, holders: [] };
    target.holders.push(grant);
    all.set(key(grant), target);
  }
  return [...all.values()].sort((a, b) => b.surface.localeCompare(a.surface) || a.target.localeCompare(b.target));
}

/** @param {Target} target */
function enforcement({ enforcement }) {
  if (enforcement === "declared") return chip("plain", "info", "Declared, not enforced");
  return enforcement === "enforced" ? chip("good", "shield", "Enforced") : chip("warn", "info", label(enforcement));
}

/** @param {Target} target */
function holders({ holders }) {
  /** @param {Grant[]} grants */
  const names = (grants) => h("ul.names", null, grants.map(({ job, acceptance }) =>
    h("li", { key: job }, h("a", { href: `/jobs/${job}` }, job), acceptance === "unaccepted" && h("span.faint", null, " (not accepted)"))));
  return [
    names(holders.slice(0, mostNamed)),
    holders.length > mostNamed && h("details", null, h("summary.faint", null, `${number(holders.length - mostNamed)} more`), names(holders.slice(mostNamed))),
  ];
}
