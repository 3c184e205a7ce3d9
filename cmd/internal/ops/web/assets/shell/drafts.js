// What a person is in the middle of, which nothing may throw away unasked.

/** @type {Set<() => boolean>} */
const drafts = new Set();

/**
 * holdDraft registers something that can be unsaved, until signal aborts. While
 * unsaved returns true, an update does not reload the tab, and leaving asks first.
 * @param {() => boolean} unsaved
 * @param {AbortSignal} signal
 */
export function holdDraft(unsaved, signal) {
  drafts.add(unsaved);
  signal.addEventListener("abort", () => drafts.delete(unsaved));
}

export function hasDraft() {
  return [...drafts].some((unsaved) => unsaved());
}

export function isTyping() {
  return Boolean(document.activeElement?.matches("input, textarea, select, [contenteditable]"));
}

export function hasDialog() {
  return document.querySelector("dialog[open]") !== null;
}

/** mayLeave asks, if there is anything to lose. */
export function mayLeave() {
  return !hasDraft() || confirm("Leave this page, and lose what you have not saved?");
}

addEventListener("beforeunload", (event) => {
  if (hasDraft()) event.preventDefault();
});
