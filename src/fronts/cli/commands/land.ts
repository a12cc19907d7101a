import type { Command } from "commander";
import { describeLanding, openHarness } from "../../../engine/harness/harness.ts";

import { notice, report } from "../../../exec/system/output.ts";
import { interruption } from "../../../exec/system/signals.ts";
import { subcommand } from "../../shared/options.ts";
import { noticeIfLeftOnBranch } from "../left_on_branch.ts";

export function addLandCommand(program: Command): void {
  subcommand(
    program,
    "land <id>",
    "merge a committed feature into its base branch, if the checks pass on the result",
    "land add-order-cancellation",
  )
    .option("--onto <branch>", "another branch than the one that it started from")
    .option("--json", "print JSON")
    .action(async (id: string, flags: { onto?: string; json?: boolean }) => {
      using stop = interruption();
      const harness = await openHarness();
      const feature = await harness.take(id);
      const landing = await feature.land({ onto: flags.onto, signal: stop.signal, onProgress: notice });
      const text = await describeLanding(landing);
      report(flags, landing, () => text);
      if (!flags.json) await noticeIfLeftOnBranch(harness, await harness.readStatus(id));
    });
}
