// Tasks that share one checkout run in waves: writers together, then checks and reviews with no writer active.
import type { Step } from "./stages/stage.ts";

/** Those of the next steps that may run now on one shared set of files. They are all of one kind. */
export function waveOf(steps: readonly Step[]): Step[] {
  const ofKind = (kind: Step["kind"]): Step[] => steps.filter((step) => step.kind === kind);
  // A writer would void the checks that a waiting review rests on. Failing that, writers go before the checks, which
  // would otherwise run on a sibling's failed work. The tester goes first of all, while the files are still the base.
  const order: Step["kind"][] = ofKind("review").length > 0 ? ["check", "review"] : ["test", "implement"];
  return order.map(ofKind).find((wave) => wave.length > 0) ?? [...steps];
}
