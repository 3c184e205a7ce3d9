// The editor of one recipe: the form beside what it would save.

import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { date, relative } from "../lib/format.js";
import { go } from "../shell/router.js";
import { segments } from "../ui/controls.js";
import { body, card, chip, heading } from "../ui/parts.js";
import { stateChip } from "../ui/states.js";
import { Draft } from "./draft.js";
import { countChanges, Fields } from "./fields.js";
import { form } from "./form.js";
import { baseName, conflictNotice, problemList, saveBar } from "./saving.js";
import { json, yaml } from "./source.js";
import { standingOf, steps } from "./steps.js";

/**
 * @param {import("../shell/routes.js").Visit} visit
 * @param {string} [template] what a new job starts from
 * @returns {import("../shell/routes.js").Page<{jobs: string[], standing: import("./steps.js").Standing | null}>}
 */
export function editorPage(visit, template = "") {
  const { name } = visit;
  /** @type {import("./fields.js").RecipeDraft} */
  const draft = new Draft({
    source: template ? `/api/studio/templates/${encodeURIComponent(template)}` : `/api/studio/jobs/${name}`,
    actions: "/api/studio",
    none: () => ({ name, template, changes: {} }),
    count: countChanges,
  }, visit);
  const fields = new Fields(draft);
  let format = "yaml";

  function saved() {
    if (!template) return;
    const file = baseName(draft.stored.file);
    draft.discard();
    go(`/studio/${file.replace(/\.yaml$/, "")}`);
  }

  function preview() {
    const { preview, stored } = draft;
    const unnamed = template && preview.problems.some((p) => p.field === "name");
    const formats = segments("Format", [{ value: "yaml", text: "YAML" }, { value: "json", text: "JSON" }], format, (value) => ((format = value), visit.redraw()));
    return h("section.card", { "aria-label": "Preview" },
      h("header", null, h("h2", { title: !unnamed && preview.file }, unnamed ? "Preview" : baseName(preview.file)), formats),
      format === "yaml" ? yaml(preview, template ? preview.yaml : stored.yaml) : json(preview.json),
      (!template || draft.count > 0) && problemList(preview));
  }

  return {
    title: template ? "New job" : `Edit ${name}`,
    async load() {
      /** @type {[{jobs: import("../lib/types.js").Listed[]}, void]} */
      const [{ jobs }] = await Promise.all([get("/api/jobs"), draft.load()]);
      return { jobs: jobs.map((j) => j.name).filter((other) => other !== name), standing: template ? null : await standingOf(draft) };
    },
    view: ({ jobs, standing }) => [
      heading({
        title: template ? "New job" : name,
        crumbs: [["Studio", "/studio"]],
        badge: standing ? stateChip(standing.detail.job.state) : chip("plain", "edit", "Draft"),
        about: template ? "It is saved switched off, so nothing runs until you enable it." : "A save writes only what you change. Comments and other keys stay as they are.",
        actions: standing && h("a.button", { href: `/jobs/${name}` }, "Open job"),
      }),
      steps(draft, standing),
      conflictNotice(draft),
      h("div.studio", null,
        h("div.stack", null, form(fields, jobs)),
        h("div.stack.beside", null, preview(), upcoming(draft.preview, fields.get("trigger")))),
      saveBar(draft, saved, Boolean(template)),
    ],
  };
}

/** @param {import("./types.js").Recipe} preview @param {string} trigger */
function upcoming({ effect }, trigger) {
  const times = effect?.upcoming ?? [];
  const none = !effect ? "They show once the recipe is valid." : trigger === "manual" ? "It runs only when you start it." : "It runs on an event, so no times are known.";
  return card({ title: "Next runs", aside: times.length > 0 && h("span.faint.small", null, "In your time zone") }, body(times.length
    ? h("ol.upcoming", null, times.map((at) => h("li", null, h("time", { datetime: at }, slot.format(new Date(at))), h("span.faint", { title: date(at) }, relative(at)))))
    : h("p.faint.small", null, none)));
}

const slot = new Intl.DateTimeFormat(undefined, { year: "numeric", weekday: "short", day: "numeric", month: "short", hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
