// The router follows links without loading the document again.

import { mayLeave } from "./drafts.js";

/** @type {() => void} */
let arrive = () => {};
let here = location.pathname + location.search;

/** follow calls arrived each time the address names another page. @param {() => void} arrived */
export function follow(arrived) {
  arrive = arrived;
  addEventListener("click", onclick);
  addEventListener("popstate", () => {
    if (here === location.pathname + location.search) return;
    if (mayLeave()) return moved();
    history.pushState(null, "", here);
  });
}

/** @param {string} path */
export function go(path) {
  if (!mayLeave()) return;
  history.pushState(null, "", path);
  moved();
}

/** param reads what the address remembers about the page, such as a filter. @param {string} name */
export function param(name) {
  return new URLSearchParams(location.search).get(name) ?? "";
}

/** @param {string} name @param {string} value */
export function setParam(name, value) {
  const url = new URL(location.href);
  if (value) url.searchParams.set(name, value);
  else url.searchParams.delete(name);
  history.replaceState(null, "", url);
  here = url.pathname + url.search;
}

function moved() {
  here = location.pathname + location.search;
  arrive();
}

/** @param {MouseEvent} event */
function onclick(event) {
  const link = /** @type {Element} */ (event.target).closest("a:not([target], [download])");
  const path = link?.getAttribute("href");
  if (!path?.startsWith("/") || event.defaultPrevented || event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  go(path);
}
