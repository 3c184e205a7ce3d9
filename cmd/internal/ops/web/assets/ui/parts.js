// The pieces that pages are laid out with. They hold no state and call no server.

import { h } from "../lib/dom.js";
import { date, relative, sentence } from "../lib/format.js";
import { icon } from "./icons.js";

/** @import {Child} from "../lib/dom.js" */
/** @import {Icon} from "./icons.js" */
/** @typedef {"good" | "warn" | "bad" | "info" | "plain"} Tone */

/**
 * heading opens a page.
 * @param {{title: string, badge?: Child, about?: Child, crumbs?: [text: string, href: string][], actions?: Child}} parts
 */
export function heading({ title, badge, about, crumbs, actions }) {
  return h("div.heading", null,
    h("div", null,
      crumbs && h("nav.crumbs", { "aria-label": "Breadcrumb" }, crumbs.map(([text, href]) => h("a", { href }, text))),
      h("div.cluster", null, h("h1", null, title), badge),
      about && h("p.soft", null, about)),
    actions && h("div.cluster", null, actions));
}

/**
 * card is a titled box. Its children reach its edges; wrap those that should not in body.
 * @param {{title: string, aside?: Child, id?: string}} head
 * @param {...Child} children
 */
export function card({ title, aside, id }, ...children) {
  return h("section.card", { id, "aria-label": title }, h("header", null, h("h2", null, title), aside), children);
}

/** @param {...Child} children */
export function body(...children) {
  return h("div.body.stack", null, children);
}

/** @param {Tone} tone @param {Icon | null} mark @param {string} text */
export function chip(tone, mark, text) {
  return h("span.chip", { class: tone }, mark && icon(mark), text);
}

/**
 * notice is a message that stays in the page.
 * @param {{tone: Tone, mark: Icon, title: Child, actions?: Child}} head
 * @param {...Child} children
 */
export function notice({ tone, mark, title, actions }, ...children) {
  return h("div.notice", { class: tone }, icon(mark),
    h("div.stack.tight", null, h("p", null, h("strong", null, title)), children),
    actions && h("div.cluster", null, actions));
}

/** empty says why there is nothing to show. @param {Icon} mark @param {string} title @param {Child} text @param {...Child} children */
export function empty(mark, title, text, ...children) {
  return h("div.empty", null, icon(mark), h("h2", null, title), h("p", null, text), children);
}

/** marked is a list item behind an icon. @param {Tone} tone @param {Icon} mark @param {...Child} children */
export function marked(tone, mark, ...children) {
  return h("li.marked", { class: tone }, icon(mark), h("div", null, children));
}

/** facts lists names beside values, and leaves out those with none. @param {[string, Child][]} pairs */
export function facts(pairs) {
  return h("dl.facts", null, pairs.map(([name, value]) =>
    (value || value === 0) && h("div", null, h("dt", null, name), h("dd", null, value))));
}

/** figures is a row of headline values. @param {[name: string, value: Child, note?: Child][]} all */
export function figures(all) {
  return h("dl.card.figures", null, all.map(([name, value, note]) =>
    h("div", null, h("dt", null, name), h("dd", null, value), note && h("dd", null, note))));
}

/**
 * table lays out rows. A column's kind is title, number, fit (as narrow as it can be) or wide (it wraps anywhere).
 * @template Row
 * @param {{name: string, kind?: string, cell: (row: Row) => Child}[]} columns
 * @param {Row[]} rows
 * @param {(row: Row) => string} key
 */
export function table(columns, rows, key) {
  return h("table", null,
    h("thead", null, h("tr", null, columns.map((c) => h("th", { scope: "col", class: c.kind }, c.name)))),
    h("tbody", null, rows.map((row) => h("tr", { key: key(row) },
      columns.map((c) => h("td", { class: c.kind, "data-column": c.name }, h("div", null, c.cell(row))))))));
}

/** quote shows a job's own words. @param {string | null} text */
export function quote(text) {
  return text && h("pre.quote", null, text);
}

/** prose shows one of walle's messages, in which backticks mark code. @param {string} text @returns {Child} */
export function prose(text) {
  return sentence(text).split("`").map((part, i) => (i % 2 ? h("code", null, part) : part.split(special).map(enrich)));
}

const special = /(\n|\d{4}-\d\d-\d\dT[\d:]{8}Z|walle logs [\w@-]+\.\d+$)/;

/** enrich shows a line break, a time or a log as a page should. @param {string} piece @param {number} i odd for what is special */
function enrich(piece, i) {
  if (i % 2 === 0) return piece;
  if (piece === "\n") return h("br");
  return piece.startsWith("walle") ? runLink(piece.slice("walle logs ".length)) : h("time", { datetime: piece, title: piece }, isNaN(Date.parse(piece)) ? piece : date(piece));
}

/** @param {string[]} lines */
export function bullets(lines) {
  return h("ul.bullets", null, lines.map((line) => h("li", null, prose(line))));
}

/** when is a time relative to now, with the exact one on hover. @param {string | null} at */
export function when(at, otherwise = "never") {
  return at ? h("time", { datetime: at, title: date(at) }, relative(at)) : otherwise;
}

/** @param {string} name */
export function jobLink(name) {
  return h("a.name", { href: `/jobs/${name}` }, name);
}

/** @param {string} id */
export function runLink(id) {
  return h("a", { href: `/runs/${id}` }, id);
}
