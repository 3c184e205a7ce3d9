// Studio's first page: the templates to start from, and the jobs to edit.

import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { param } from "../shell/router.js";
import { icon } from "../ui/icons.js";
import { listing } from "../ui/listing.js";
import { heading } from "../ui/parts.js";
import { stateChip } from "../ui/states.js";
import { editorPage } from "./editor.js";

/** @import {Listed} from "../lib/types.js" */
/** @import {Page, Visit} from "../shell/routes.js" */
/** @import {Template} from "./types.js" */

/** @type {Record<string, import("../ui/icons.js").Icon>} */
const marks = { command: "terminal", agent: "spark", watch: "file", "record-event": "send", "publish-report": "layers", "disk-space": "gauge" };

/** @param {Visit} visit @returns {Page<any>} */
export function studioPage(visit) {
  return param("template") ? editorPage(visit, param("template")) : homePage(visit);
}

/** @param {Visit} visit @returns {Page<{templates: Template[], jobs: Listed[]}>} */
function homePage({ redraw }) {
  /** @type {(jobs: Listed[]) => import("../lib/dom.js").Child} */
  const recipes = listing({
    title: "Recipes",
    columns: [
      { name: "Job", kind: "title", cell: (j) => h("a.name", { href: `/studio/${j.name}` }, j.name) },
      { name: "About", kind: "wide", cell: (j) => j.description && h("span.soft", null, j.description) },
      { name: "State", kind: "fit", cell: (j) => stateChip(j.state) },
    ],
    key: (j) => j.name,
    words: (j) => [j.name, j.description],
  }, redraw);
  return {
    title: "Studio",
    load: async () => Object.assign({}, ...(await Promise.all([get("/api/studio/templates"), get("/api/jobs")]))),
    view: ({ templates, jobs }) => [
      heading({ title: "Automation Studio", about: ["Start from a template, or edit a job. Studio writes the YAML file itself, so each change shows in ", h("code", null, "git diff"), "."] }),
      h("ul.templates", { "aria-label": "Templates" }, templates.map(({ id, title, about }) =>
        h("li", { key: id }, h("a.card", { href: `/studio?template=${id}` },
          icon(marks[id] ?? "file"), h("span", null, h("strong", null, title), h("span.soft.small", null, about)))))),
      jobs.length > 0 && recipes(jobs),
    ],
  };
}
