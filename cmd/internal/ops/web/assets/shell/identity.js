// The refresh protocol: a tab must not go on with old code once walle is updated,
// and must not reload under a person's hands.

import { hasDialog, hasDraft, isTyping } from "./drafts.js";

/**
 * watchIdentity returns the function to call with each hello.
 * @param {() => void} stale called if the tab is out of date but too busy to reload
 * @returns {(hello: import("../lib/types.js").Identity) => void}
 */
export function watchIdentity(stale) {
  const tabs = new BroadcastChannel("walle");
  let first = "";
  let outdated = false;

  /** @param {string} identity */
  function compare(identity) {
    if (!first || identity === first || outdated) return;
    outdated = true;
    tabs.postMessage({ type: "reload-required", identity });
    if (isTyping() || hasDialog() || hasDraft()) stale();
    else location.reload();
  }

  // The message names the new identity, so a tab that already has it stays as it is.
  tabs.onmessage = ({ data }) => data.type === "reload-required" && compare(data.identity);

  return ({ version, components, buildId }) => {
    const identity = JSON.stringify([version, components, buildId]);
    first ||= identity;
    compare(identity);
  };
}
