import type { Command } from "commander";
import { takeFeature } from "../../../engine/catalog.ts";
import { describeLanding, land } from "../../../engine/delivery/land.ts";
import { openProject } from "../../../engine/feature/project.ts";
import { readStatus } from "../../../engine/status.ts";
import { noticeIfLeftOnBranch } from "../left_on_branch.ts";
import { subcommand } from "../options.ts";
import { notice, report } from "../output.ts";
import { interruption } from "../signals.ts";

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
      const feature = await takeFeature(await openProject(), id);
      report(
        flags,
        await land(feature, { onto: flags.onto, signal: stop.signal, onProgress: notice }),
        describeLanding,
      );
      if (!flags.json) await noticeIfLeftOnBranch(feature.project, await readStatus(feature.project, id));
    });
}
