// Every request to the server goes through here.

import { sentence } from "./format.js";

const keyName = "walle.key";
const patience = 60_000;

/** An APIError is a refusal, or with status 0 no answer at all. */
export class APIError extends Error {
  /** @param {number} status @param {string} message @param {any} [body] all that the server said */
  constructor(status, message, body) {
    super(message);
    this.status = status;
    this.body = body;
  }
}

/** keepKey takes the key that a login leaves in the address, and puts it out of sight. */
export function keepKey() {
  const key = new URLSearchParams(location.hash.slice(1)).get("key");
  if (!key) return;
  localStorage.setItem(keyName, key);
  history.replaceState(null, "", location.pathname + location.search);
}

/** @param {string} path @returns {Promise<any>} */
export function get(path) {
  return request(path, { signal: AbortSignal.timeout(patience) });
}

/** post acts, and then has the page read again what it shows. @param {string} path @param {object} [body] @returns {Promise<any>} */
export async function post(path, body = {}) {
  try {
    return await query(path, body);
  } finally {
    dispatchEvent(new Event("walle:changed"));
  }
}

/** query is post for a request that changes nothing. @param {string} path @param {unknown} body @returns {Promise<any>} */
export function query(path, body) {
  const headers = { "Content-Type": "application/json", "X-Walle-Key": localStorage.getItem(keyName) ?? "" };
  return request(path, { method: "POST", headers, body: JSON.stringify(body) });
}

let warning = "";

/** takeWarning says why a list came incomplete, if one has since it was last called. */
export function takeWarning() {
  const taken = warning;
  warning = "";
  return taken;
}

/** @param {string} path @param {RequestInit} options */
async function request(path, options) {
  const response = await fetch(path, { ...options, cache: "no-store" }).catch(() => {
    throw new APIError(0, "walle web does not answer\nCheck that it is still running.");
  });
  warning ||= response.headers.get("X-Walle-Warning") ?? "";
  if (response.ok) return response.status === 204 ? null : response.json();
  const body = await response.json().catch(() => ({ error: `the server answered ${response.status}` }));
  throw new APIError(response.status, [body.error, body.hint && sentence(body.hint)].filter(Boolean).join("\n"), body);
}
