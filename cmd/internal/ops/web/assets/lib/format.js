// Numbers and times as people read them. What is null is unknown, and says so.

export const unknown = "unknown";

let skew = 0;

/** setClock makes times relative to the server's clock, which is the one that schedules. @param {string} at */
export function setClock(at) {
  skew = Date.parse(at) - Date.now();
}

export function now() {
  return Date.now() + skew;
}

/** about gives a span in its two largest units, as the CLI does. @param {number} ms */
export function about(ms) {
  const s = Math.round(Math.max(0, ms) / 1000);
  const [d, hr, m] = [Math.floor(s / 86400), Math.floor(s / 3600) % 24, Math.floor(s / 60) % 60];
  if (d) return hr ? `${d}d${hr}h` : `${d}d`;
  if (hr) return m ? `${hr}h${m}m` : `${hr}h`;
  return m ? `${m}m` : `${s}s`;
}

/** duration is how long something took. @param {number | null} ms */
export function duration(ms) {
  if (ms === null) return unknown;
  if (ms < 1000) return `${Math.round(ms)}ms`;
  if (ms < 60_000) return `${Number((ms / 1000).toFixed(1))}s`;
  const seconds = Math.round(ms / 1000) % 60;
  return ms < 3_600_000 && seconds ? `${about(ms)}${seconds}s` : about(ms);
}

/** @param {string} at */
export function relative(at) {
  const ahead = Date.parse(at) - now();
  if (Math.abs(ahead) < 5000) return "just now";
  return ahead > 0 ? `in ${about(ahead)}` : `${about(-ahead)} ago`;
}

const clockFormat = new Intl.DateTimeFormat(undefined, { hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
const dateFormat = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium", hourCycle: "h23" });
const numberFormat = new Intl.NumberFormat("en");

/** @param {string | number} at */
export function clock(at) {
  return clockFormat.format(new Date(at));
}

/** @param {string} at */
export function date(at) {
  return dateFormat.format(new Date(at));
}

/** @param {number | null} n */
export function number(n) {
  return n === null ? unknown : numberFormat.format(n);
}

/** @param {number | null} usd */
export function money(usd) {
  return usd === null ? unknown : `$${usd.toFixed(usd > 0 && usd < 0.01 ? 4 : 2)}`;
}

/** count gives "1 job" or "2 jobs". @param {number} n @param {string} noun */
export function count(n, noun) {
  return `${number(n)} ${noun}${n === 1 ? "" : "s"}`;
}

/** rate rounds down, so that 100% means that nothing failed. @param {import("./types.js").Tally} tally */
export function rate({ ok, failed }) {
  return ok + failed ? `${Math.floor((100 * ok) / (ok + failed))}%` : "–";
}

/** sentence starts a message with a capital, unless its first word is plainly a name. @param {string} text */
export function sentence(text) {
  if (/^(walle\b|\S*[-_./\d]\w)/.test(text)) return text;
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** label turns a name such as needs_setup into words. @param {string} name */
export function label(name) {
  return sentence(name.replaceAll("_", " "));
}
