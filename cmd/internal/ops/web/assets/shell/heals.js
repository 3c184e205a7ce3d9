// A job that heals itself is good news, and so is told.

import { count } from "../lib/format.js";
import { jobLink } from "../ui/parts.js";
import { toast } from "../ui/toast.js";

/** @type {Set<string> | undefined} */
let known;

/** announceHeals tells of those that came since the tab was opened. @param {import("../lib/types.js").Overview} overview */
export function announceHeals({ heals }) {
  const fresh = heals.filter((heal) => known && !known.has(heal.id));
  known = new Set(heals.map((heal) => heal.id));
  if (fresh.length === 1) toast("good", "heal", [jobLink(fresh[0].job), " healed itself"], "It is back on its schedule. There is nothing to do.");
  if (fresh.length > 1) toast("good", "heal", `${count(fresh.length, "job")} healed themselves`, "They are back on their schedules.");
}
