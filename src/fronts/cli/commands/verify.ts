import type { Command } from "commander";
import { describeFailedChecks } from "../../../core/check_results.ts";
import { oneLine } from "../../../core/text.ts";
import { openHarness } from "../../../engine/harness/harness.ts";
import type { CommitReport, Verification } from "../../../engine/verify/verify.ts";
import { notice, report } from "../../../exec/system/output.ts";
import { interruption } from "../../../exec/system/signals.ts";
import { subcommand } from "../../shared/options.ts";
import { paragraphs } from "../../shared/status_text.ts";

const STATES: Record<CommitReport["state"], string> = {
  intact: "intact: this is the tree that was checked and reviewed, under the approved plan",
  moved: "rebased or squashed: the record is sound, but this very tree was never checked",
  merged: "a merge: this very tree was never checked with the feature",
  broken: "broken",
};

export function addVerifyCommand(program: Command): void {
  subcommand(
    program,
    "verify [rev]",
    "check from git alone that a commit, or a range, is what was checked and reviewed",
    "verify feature/add-order-cancellation",
    "verify origin/main..HEAD --rerun",
  )
    .option("--rerun", "run the recorded checks and proofs again; they are the commit's own code")
    .option("--json", "print JSON")
    .action(async (revision: string | undefined, flags: { rerun?: boolean; json?: boolean }) => {
      using stop = interruption();
      const options = { rerun: flags.rerun, signal: stop.signal, onProgress: notice };
      const result = await (await openHarness()).verify(revision, options);
      report(
        flags,
        result,
        () => paragraphs([...result.commits.map(describe), conclusion(result, revision)]),
      );
      if (!result.ok) Deno.exitCode = 1;
    });
}

function describe({ commit, subject, feature, state, broken, bypasses, rerun }: CommitReport): string {
  const lines = [
    STATES[state],
    ...broken.map(({ link, detail }) => `[${link}] ${detail}`),
    ...bypasses.map(({ detail, by, at }) => `bypass: ${detail} (${by}, ${at})`),
    ...rerun?.checks.flatMap((check) =>
      check.passed ? `rerun: ${check.name} passed` : describeFailedChecks([check])
    ) ?? [],
    ...rerun?.proofs.map(({ criteria, command, outcome }) =>
      `rerun: ${criteria.join(", ")} (${command}) ${outcome}`
    ) ?? [],
  ];
  return `${commit.slice(0, 7)} ${oneLine(subject, 72)}${feature ? ` (${feature})` : ""}\n${
    lines.join("\n").replace(/^/gm, "  ")
  }`;
}

function conclusion({ ok, commits }: Verification, revision = "HEAD"): string {
  if (ok) return "Verified";
  const wantsRerun = commits.some(({ feature }) => feature) &&
    commits.every(({ state, rerun }) => state !== "broken" && !rerun);
  return wantsRerun
    ? `Not verified. Only this can vouch for it: agent-harness verify ${revision} --rerun`
    : "Not verified";
}
