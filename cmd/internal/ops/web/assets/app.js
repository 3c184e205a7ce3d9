// The Control Center: it keeps one page on show, and keeps it current.

import { APIError, get, keepKey, takeWarning } from "./lib/api.js";
import { byID, h, render } from "./lib/dom.js";
import { setClock } from "./lib/format.js";
import { hasDialog, hasDraft, isTyping } from "./shell/drafts.js";
import * as frame from "./shell/frame.js";
import { announceHeals } from "./shell/heals.js";
import { watchIdentity } from "./shell/identity.js";
import { follow } from "./shell/router.js";
import { find } from "./shell/routes.js";
import { listen } from "./shell/socket.js";

// Some things change with no write to tell of it: a time draws near, or ticks stop.
const refreshEvery = 20_000;

/** @type {frame.Standing} */
const standing = { link: "connecting", loggedOut: false, outdated: false, inbox: 0, failure: null, unread: "" };

let visits = 0;
let visit = begin();
let listening = false;

/** begin starts a visit to the page at the present address. */
function begin() {
  const { route, name } = find();
  const leaving = new AbortController();
  /** @type {import("./shell/routes.js").Page<any>} */
  const page = route?.page({ name, redraw: draw, refresh, signal: leaving.signal }) ?? {
    title: "Not found",
    load: () => Promise.reject(new APIError(404, "There is no page at this address.")),
    view: () => null,
  };
  return { key: ++visits, page, leaving, data: /** @type {unknown} */ (undefined), loading: false, again: false };
}

/** refresh loads the page's data. Calls that come while it does so add up to one more load. */
async function refresh() {
  const v = visit;
  v.again = true;
  while (v.again && !v.loading) {
    v.again = false;
    v.loading = true;
    const failure = await load(v).then(() => null, (error) => error);
    v.loading = false;
    if (v !== visit) return;
    standing.failure = failure;
    standing.unread = takeWarning();
    if (failure?.status !== 0) standing.loggedOut = failure?.status === 401;
    draw();
  }
}

/** load shows a page as soon as it can, since the first overview of a large site takes a while. @param {typeof visit} v */
async function load(v) {
  const overview = get(`/api/overview?${v.page.search?.() ?? "limit=0"}`).then(note);
  const page = v.page.load(overview).then((data) => {
    const first = v.data === undefined;
    v.data = data;
    if (first && v === visit) draw();
  });
  for (const result of await Promise.allSettled([overview, page])) if (result.status === "rejected") throw result.reason;
}

/** note takes from an overview what every page shows. @param {import("./lib/types.js").Overview} overview */
function note(overview) {
  setClock(overview.at);
  announceHeals(overview);
  standing.inbox = overview.inbox;
  connect();
  return overview;
}

function connect() {
  if (listening) return;
  listening = true;
  const compare = watchIdentity(() => {
    standing.outdated = true;
    draw();
  });
  listen({
    hello(identity) {
      standing.link = "live";
      compare(identity);
      refresh();
    },
    changed: () => document.hidden || refresh(),
    lost() {
      standing.link = "lost";
      refresh(); // its answer tells a server that is gone from a login that is
    },
  });
}

function draw() {
  const showing = visit.data !== undefined && (!standing.loggedOut || hasDraft());
  let content;
  if (showing) content = visit.page.view(visit.data);
  else if (standing.loggedOut) content = frame.loggedOut();
  else content = standing.failure ? frame.failed(standing.failure, refresh) : frame.loading();
  document.title = `${visit.page.title} · walle`;
  render(byID("sidebar"), frame.sidebar(standing));
  render(byID("banners"), frame.banners(standing, showing));
  render(byID("main"), h("div.stack", { key: `${visit.key} ${showing}` }, content));
}

follow(() => {
  visit.leaving.abort();
  document.querySelectorAll("dialog").forEach((dialog) => dialog.close());
  visit = begin();
  Object.assign(standing, { failure: null, unread: "" });
  draw();
  scrollTo(0, 0);
  byID("main").focus({ preventScroll: true });
  refresh();
});

addEventListener("keydown", (event) => {
  const box = document.querySelector("input[type=search]");
  if (event.key !== "/" || event.ctrlKey || event.metaKey || isTyping() || hasDialog() || !(box instanceof HTMLElement)) return;
  event.preventDefault();
  box.focus();
});

addEventListener("walle:changed", refresh);
addEventListener("visibilitychange", () => document.hidden || refresh());
setInterval(() => document.hidden || refresh(), refreshEvery);

keepKey();
draw();
refresh();
