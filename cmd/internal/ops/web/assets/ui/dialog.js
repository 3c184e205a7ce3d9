// A dialog asks before something that cannot be taken back.

import { h, render } from "../lib/dom.js";
import { notice } from "./parts.js";
import { describe } from "./toast.js";

/**
 * ask shows a modal form. If submit fails, it stays open with the error and with
 * all that was typed. It is outside the page, so no update touches it.
 * @param {{title: string, verb: string, submit: (form: FormData) => Promise<unknown>}} question
 * @param {...import("../lib/dom.js").Child} children
 */
export function ask({ title, verb, submit }, ...children) {
  const dialog = document.createElement("dialog");
  let busy = false;
  let failure = "";

  /** @param {SubmitEvent} event */
  async function onsubmit(event) {
    event.preventDefault();
    if (busy) return;
    busy = true;
    draw();
    try {
      await submit(new FormData(/** @type {HTMLFormElement} */ (event.target)));
      dialog.close();
    } catch (error) {
      failure = describe(error);
    }
    busy = false;
    draw();
  }

  function draw() {
    render(dialog, h("form.stack", { onsubmit }, h("h2", null, title), children,
      h("footer", null,
        failure && h("div", { role: "alert" }, notice({ tone: "bad", mark: "alert", title: failure })),
        h("div.cluster", null,
          h("button.button", { type: "button", onclick: () => dialog.close() }, "Close"),
          h("button.button.primary", { "aria-busy": busy && "true" }, verb)))));
  }

  draw();
  dialog.ariaLabel = title;
  dialog.onclose = () => dialog.remove();
  document.body.append(dialog);
  dialog.showModal();
}
