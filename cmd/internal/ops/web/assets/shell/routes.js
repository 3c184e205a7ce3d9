// The pages, and what a page is.

import { budgetsPage } from "../pages/budgets.js";
import { gatePage } from "../pages/gate.js";
import { jobPage } from "../pages/job.js";
import { memoryPage } from "../pages/memory.js";
import { overviewPage } from "../pages/overview.js";
import { permissionsPage } from "../pages/permissions.js";
import { recoveryPage } from "../pages/recovery.js";
import { runPage } from "../pages/run.js";
import { editorPage } from "../studio/editor.js";
import { studioPage } from "../studio/home.js";

/**
 * A Visit is what a page is given when a person comes to it.
 * @typedef {object} Visit
 * @property {string} name the last part of an address such as /jobs/NAME
 * @property {() => void} redraw calls view again, after the page has changed its own state
 * @property {() => void} refresh calls load again, and then view
 * @property {AbortSignal} signal aborts when the person leaves
 */

/**
 * A Page loads its data on arrival and at every change. Its view may be called at
 * any time, and describes all that it shows.
 * @template Data
 * @typedef {object} Page
 * @property {string} title
 * @property {() => string} [search] the query for the overview, which otherwise lists no jobs
 * @property {(overview: Promise<import("../lib/types.js").Overview>) => Promise<Data>} load
 * @property {(data: Data) => import("../lib/dom.js").Child} view
 */

/**
 * A Route with a link is in the sidebar. One without is under the path in its section.
 * @typedef {object} Route
 * @property {string} path which may end in /*, to take a name
 * @property {(visit: Visit) => Page<any>} page
 * @property {[text: string, mark: import("../ui/icons.js").Icon]} [link]
 * @property {string} [section]
 */

/** @type {Route[]} */
export const routes = [
  { path: "/", page: overviewPage, link: ["Overview", "overview"] },
  { path: "/jobs/*", page: jobPage, section: "/" },
  { path: "/runs/*", page: runPage, section: "/" },
  { path: "/recovery", page: recoveryPage, link: ["Recovery", "inbox"] },
  { path: "/studio", page: studioPage, link: ["Studio", "edit"] },
  { path: "/studio/*", page: editorPage, section: "/studio" },
  { path: "/memory", page: memoryPage, link: ["Memory", "layers"] },
  { path: "/budgets", page: budgetsPage, link: ["Budgets", "gauge"] },
  { path: "/permissions", page: permissionsPage, link: ["Permissions", "key"] },
  { path: "/gate", page: gatePage, link: ["Gate", "shield"] },
];

/** find returns the route of the present address, if it has one, and the name in it. */
export function find() {
  const [, first, name = "", rest] = location.pathname.split("/");
  const path = name ? `/${first}/*` : `/${first}`;
  return { route: rest ? undefined : routes.find((r) => r.path === path), name };
}
