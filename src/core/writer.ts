import { type Facts, footprintOf, tasksIn } from "./facts.ts";
import { covers, patternsOf } from "./footprint.ts";
import { isPolicyFile, type Writer } from "./write_gates.ts";

/** A task's bounds as plain values, for the hooks that rule on its developer's tool calls. */
export function writerFor(facts: Facts, task: string): Writer {
  const forbiddenCommands = tasksIn(facts, task).flatMap(({ forbiddenCommands }) => forbiddenCommands);
  return { task, patterns: patternsOf(footprintOf(facts, task)), forbiddenCommands };
}

/** No footprint reaches the files that set the gates. */
export function mayChange(facts: Facts, task: string, path: string): boolean {
  return covers(footprintOf(facts, task), path) && !isPolicyFile(path);
}
