// A recipe's text, with what differs from another version of it marked.

import { h } from "../lib/dom.js";

/** @typedef {{text: string, change: "" | "added" | "removed"}} Line */

// Comparing costs the product of the two lengths.
const mostPairs = 1_000_000;

/** @param {string} before @param {string} after @returns {Line[]} */
function compare(before, after) {
  const [old, now] = [before, after].map((text) => text.replace(/\n$/, "").split("\n"));
  if (old.length * now.length > mostPairs) return now.map((text) => ({ text, change: "" }));
  const shared = Array.from({ length: old.length + 1 }, () => new Uint16Array(now.length + 1));
  for (let i = old.length - 1; i >= 0; i--) {
    for (let j = now.length - 1; j >= 0; j--) {
      shared[i][j] = old[i] === now[j] ? shared[i + 1][j + 1] + 1 : Math.max(shared[i + 1][j], shared[i][j + 1]);
    }
  }
  /** @type {Line[]} */
  const lines = [];
  for (let i = 0, j = 0; i < old.length || j < now.length; ) {
    if (old[i] === now[j]) lines.push({ text: now[(i++, j++)], change: "" });
    else if (j === now.length || (i < old.length && shared[i + 1][j] >= shared[i][j + 1])) lines.push({ text: old[i++], change: "removed" });
    else lines.push({ text: now[j++], change: "added" });
  }
  return lines;
}

/**
 * yaml shows a recipe, numbered as in its file.
 * @param {import("./types.js").Source} shown
 * @param {string} before the text to mark it against
 * @param {boolean} [onlyChanges]
 */
export function yaml(shown, before, onlyChanges) {
  const faulty = shown.problems.filter((p) => p.file === shown.file).map((p) => p.line);
  let next = shown.line;
  return h("div.source", { tabindex: 0, role: "group", "aria-label": onlyChanges ? "What changed" : "YAML" }, compare(before, shown.yaml).map(({ text, change }) => {
    const number = change === "removed" ? null : next++;
    const tag = { "": "div", added: "ins", removed: "del" }[change];
    return (change || !onlyChanges) && h(`${tag}.line`, { "data-line": number ?? "", class: number !== null && faulty.includes(number) && "faulty" }, h("span", null, coloured(text)));
  }));
}

/** @param {unknown} value */
export function json(value) {
  return h("div.source", { tabindex: 0, role: "group", "aria-label": "JSON" },
    JSON.stringify(value, null, 2).split("\n").map((text, i) => h("div.line", { "data-line": i + 1 }, h("span", null, coloured(text)))));
}

/** coloured sets apart a line's key and its comment, by their looks alone. @param {string} text */
function coloured(text) {
  const [, lead, key, rest, comment] = text.match(/^([\s-]*)("?[\w.-]+"?:(?= |$))?(.*?)((?:^|(?<=\s))#(?: [^"']*| .*\w.*[^"',]|))?$/s) ?? ["", "", "", text, ""];
  return [lead, key && h("span.key", null, key), rest, comment && h("span.faint", null, comment)];
}
