// Turns a task's need for more files into one request, which one approval grants.
import { withLists } from "../../core/documents/plan_edits.ts";
import type { EventOf } from "../../core/events.ts";
import { type Facts, footprintOf, tasksIn } from "../../core/facts.ts";
import { covers, normalizeEntry } from "../../core/footprint.ts";
import { planProblems } from "../../core/requirements.ts";
import { oneLine } from "../../core/text.ts";
import { controlGate } from "../../core/write_gates.ts";

export interface Need {
  /** The paths that the developer asked for, and those that it wrote without asking. */
  asked: string[];
  strayed: string[];
  finished: boolean;
}

/** Undefined unless the developer asked, or has strayed so far that the breaker trips. */
export function wideningRequest(
  facts: Facts,
  id: string,
  need: Need,
): EventOf<"amendment_requested"> | undefined {
  const { chain: { plan }, config, progress: { sinceResume, strays } } = facts;
  const trips =
    sinceResume.strays + need.strayed.length >= Math.max(1, config.circuit_breaker.footprint_violations.halt);
  // A repair has no block of its own, so it borrows the last task's.
  const task = tasksIn(facts, id).at(-1);
  if (!plan || !task || (need.asked.length === 0 && !trips)) return undefined;
  // A write that a hook refused is in no diff, but shows the need just as well.
  const refused = need.strayed.length > 0 || need.asked.length > 0
    ? []
    : strays.slice(strays.length - sinceResume.strays).filter((stray) => stray.task === id).map(({ file }) =>
      file
    );
  const paths = [
    ...new Set([...need.asked, ...need.strayed, ...refused].flatMap((path) => normalizeEntry(path) ?? [])),
  ]
    .filter((path) =>
      !covers(footprintOf(facts, id), path) && !covers(task.forbidden, path) && !controlGate(facts.id, path)
    );
  const widened = withLists(plan, task.id, { footprint: [...task.footprint, ...paths] });
  if (paths.length === 0 || planProblems(widened, config).length > 0) return undefined;
  return {
    type: "amendment_requested",
    by: "developer",
    reason: `Task ${id} needs to change what is outside its footprint: ${oneLine(paths.join(", "), 300)}`,
    loosens: paths.map((path) => `lets ${task.id} change ${path}`),
    plan: widened.text,
    replaces: facts.signature.plan ?? "",
    task: id,
    finished: need.finished && need.strayed.every((path) => paths.includes(path)),
  };
}
