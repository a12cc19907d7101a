// The demo on a terminal: the ordinary UI on the sample repository, with the loop started and a line of guidance.
import { INTEGRATION } from "../../core/chain.ts";
import { taskProgress } from "../../core/progress.ts";
import type { Harness } from "../../engine/harness/harness.ts";
import { runUi } from "./run.tsx";
import type { Ui } from "./ui.ts";

/** Unlike a real one, the demo's loop ends with the UI. */
export async function playDemo(harness: Harness, signal: AbortSignal): Promise<void> {
  const { loop } = await runUi(harness, {
    signal,
    open(ui) {
      ui.caption = guidance;
      ui.followsWork = true;
      ui.loop.start();
    },
  });
  await loop.stop();
}

function guidance({ waiting, board: { cards }, dialog }: Ui): string {
  if (dialog?.kind === "prompt") {
    return "Demo: the agent is a script, and knows only these two features. Try 8.5%";
  }
  if (waiting.length > 0) return "Demo: one feature stopped to ask, not guess. Answer it in the inbox (2)";
  if (cards.every(({ status }) => status.landed)) {
    return "Demo: that is all. Look through the tabs, or press q";
  }
  if (cards.every(({ facts }) => facts.progress.closed)) {
    return "Demo: press 4 for the grades, and A to land both";
  }
  const repairs = cards.filter(({ facts }) => !facts.progress.closed).flatMap(({ facts }) =>
    taskProgress(facts.progress, INTEGRATION).verdicts.filter(({ verdict }) => verdict.status === "fail")
  );
  return repairs.length > 0
    ? "Demo: the developer's test passed, but the tester's caught a bug at exactly ten"
    : "Demo: the agent is a script and costs nothing. Git and the checks are real";
}
