import { HarnessError } from "../../../core/error.ts";
import { type Harness, openHarness } from "../../../engine/harness/harness.ts";
import { notice, print, printJson, report } from "../../../exec/system/output.ts";
import { interruption } from "../../../exec/system/signals.ts";
import { describeLanding, describeRelease, describeUndoing } from "../../../views/text/landing.ts";
import type { Command, Json } from "../command.ts";
import { noticeIfLeftOnBranch } from "../left_on_branch.ts";

interface Flags extends Json {
  all?: boolean;
  onto?: string;
  squash?: boolean;
  rebase?: boolean;
  bump?: boolean;
  repair: boolean;
  undo?: boolean;
}

export function addCommands(program: Command): void {
  program.command("land [ids...]")
    .description("bring committed features onto their base branch, if the checks pass on the result")
    .example("land --all")
    .example("land add-order-cancellation --squash --bump")
    .example("land --undo add-order-cancellation")
    .option("--all", "every committed feature that has no pull request")
    .option("--onto <branch>", "another branch than the one that they started from")
    .option("--squash", "one plain commit for each feature")
    .exclusive("--rebase", "each feature's commits, with no merge", "squash")
    .option("--bump", "then set one new version, and write the changelog")
    .option("--no-repair", "pay no agent: leave a feature that conflicts or fails")
    .exclusive("--undo", "take a landed feature back", "all", "squash", "rebase", "bump")
    .json()
    .action(async (ids: string[], flags: Flags) => {
      if (ids.length > 0 === !!flags.all) {
        throw new HarnessError("usage", "Name the features to land, or give --all", {
          hint: "See what there is: agent-harness report",
        });
      }
      using stop = interruption();
      const harness = await openHarness();
      if (!flags.undo) return await land(harness, ids, flags, stop.signal);
      const options = { onto: flags.onto, signal: stop.signal, onProgress: notice };
      for (const id of ids) {
        report(flags, await harness.undoLanding(id, options), (it) => describeUndoing(id, it));
      }
    });
}

async function land(harness: Harness, ids: string[], flags: Flags, signal: AbortSignal): Promise<void> {
  const { landings, releases } = await harness.land(flags.all ? "all" : ids, {
    onto: flags.onto,
    style: flags.squash ? "squash" : flags.rebase ? "rebase" : "merge",
    bump: flags.bump,
    repair: flags.repair,
    signal,
    onProgress: notice,
  });
  const [only] = ids.length === 1 ? landings : [];
  if (only?.reason) throw new HarnessError("refusal", only.reason, { hint: only.hint });
  if (landings.some(({ how }) => how === "left")) Deno.exitCode = 1;
  if (flags.json) {
    return printJson(
      only ? { ...only, version: releases[0]?.version ?? only.version } : { landings, releases },
    );
  }
  for (const landing of landings) {
    if (landing.how === "left") notice(`refused: ${describeLanding(landing)}`);
    else print(describeLanding(landing));
  }
  if (landings.length === 0) print("No feature waits to land");
  for (const release of releases) print(describeRelease(release));
  if (only) await noticeIfLeftOnBranch(harness, await harness.readStatus(only.feature));
}
