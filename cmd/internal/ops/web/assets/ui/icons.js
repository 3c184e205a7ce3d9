// The icons, each one stroked path on a grid of 16.

import { h } from "../lib/dom.js";

const ring = "M8 1.75a6.25 6.25 0 1 0 0 12.5a6.25 6.25 0 1 0 0-12.5";

const paths = {
  alert: "M8 2.2 14.3 13.3H1.7ZM8 6.6v2.8M8 11.3v.05",
  check: "m3.2 8.6 3.1 3.1 6.5-7.2",
  clock: `${ring}M8 4.8V8l2.2 1.4`,
  copy: "M5.8 5.8h7.7v7.7H5.8ZM10.2 3.4v-.9H2.5v7.7h.9",
  cross: "m4 4 8 8M12 4l-8 8",
  dash: "M4 8h8",
  done: `${ring}M5.4 8.2l1.8 1.8 3.4-3.8`,
  edit: "m10.6 2.6 2.8 2.8-7.6 7.6-3.4.6.6-3.4ZM9 4.2 11.8 7",
  failed: `${ring}M6 6l4 4M10 6l-4 4`,
  file: "M3.5 1.8h5.7l3.3 3.3v9.1h-9ZM9 2v3.3h3.3",
  gauge: "M3.2 13a6.3 6.3 0 1 1 9.6 0M8 9.3l2.6-3.2",
  heal: "M8 13.6 2.9 8.5a3.3 3.3 0 0 1 5.1-4.2a3.3 3.3 0 0 1 5.1 4.2Z",
  inbox: "M2 9l1.8-6h8.4L14 9v4H2ZM2 9h3.5l.9 1.6h3.2l.9-1.6H14",
  info: `${ring}M8 7.5V11M8 5.1v.05`,
  key: "M5.2 7.8a3 3 0 1 0 0 6a3 3 0 1 0 0-6M7.4 8.6 13.5 2.5M11.3 4.7l2 2",
  layers: "M8 2 14 5.2 8 8.4 2 5.2ZM2 8.2l6 3.2 6-3.2M2 11.1l6 3.2 6-3.2",
  off: `${ring}M3.6 3.6l8.8 8.8`,
  overview: "M2.3 2.3h4.5v6H2.3ZM9.2 2.3h4.5v3.2H9.2ZM9.2 7.8h4.5v5.9H9.2ZM2.3 10.7h4.5v3H2.3Z",
  pause: "M5.5 3.5v9M10.5 3.5v9",
  play: "M4.5 2.8 13 8l-8.5 5.2Z",
  plus: "M8 3v10M3 8h10",
  probe: "M1.5 8.5h2.8L6.2 3l3.5 10 2-4.5h2.8",
  refresh: "M13.5 8.5A5.5 5.5 0 1 1 12 4.2l1.3 1.3M13.5 2.3v3.4h-3.4",
  ring,
  search: "M7 2.3a4.7 4.7 0 1 0 0 9.4a4.7 4.7 0 1 0 0-9.4M10.5 10.5l3.3 3.3",
  send: "M8 13V3M3.8 7.2 8 3l4.2 4.2",
  setup: "M2 4.8h6M12 4.8h2M2 11.2h2M8 11.2h6M10 2.8a2 2 0 1 0 0 4a2 2 0 1 0 0-4M6 9.2a2 2 0 1 0 0 4a2 2 0 1 0 0-4",
  shield: "M8 1.8 13.2 3.7v4.1c0 3-2.1 5.2-5.2 6.4C4.9 13 2.8 10.8 2.8 7.8V3.7Z",
  spark: "M8 1.8 9.6 6.4 14.2 8 9.6 9.6 8 14.2 6.4 9.6 1.8 8 6.4 6.4Z",
  spinner: "M8 2a6 6 0 1 0 6 6",
  stop: "M4 4h8v8H4Z",
  terminal: "m3 4.5 3.5 3.5L3 11.5M8.5 11.5H13",
};

/** @typedef {keyof typeof paths} Icon */

/** icon is decoration: the words beside it carry the meaning. @param {Icon} name */
export function icon(name) {
  return h("svg.icon", { class: `icon-${name}`, viewBox: "0 0 16 16", "aria-hidden": "true" }, h("path", { d: paths[name] }));
}
