// A listing is a table that may be long, so it can be searched and shows a part at a time.

import { h } from "../lib/dom.js";
import { number } from "../lib/format.js";
import { button, matches, search } from "./controls.js";
import { card, empty, table } from "./parts.js";

/** @import {Child} from "../lib/dom.js" */

const pageSize = 100;

/**
 * listing returns a view that remembers its search. Make it once for a visit.
 * @template Row
 * @param {object} about
 * @param {string} about.title
 * @param {{name: string, kind?: string, cell: (row: Row) => Child}[]} about.columns
 * @param {(row: Row) => string} about.key
 * @param {(row: Row) => (string | null)[]} about.words what a search looks at
 * @param {() => void} redraw
 * @returns {(rows: Row[]) => Child}
 */
export function listing({ title, columns, key, words }, redraw) {
  let query = "";
  let limit = pageSize;
  return (rows) => {
    const found = rows.filter((row) => matches(query, ...words(row)));
    return card({ title, aside: search(`Search ${title.toLowerCase()}`, query, (text) => ((query = text), redraw())) },
      found.length ? table(columns, found.slice(0, limit), key) : empty("search", "Nothing to show", query ? "Nothing matches that search." : "There are none of these."),
      found.length > limit && h("footer", null,
        button(`Show more (${number(found.length - limit)} left)`, () => ((limit += 2 * pageSize), redraw()), { kind: "quiet small" })));
  };
}
