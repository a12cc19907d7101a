import { type Command, Option } from "commander";
import { describeFailedChecks } from "../../../core/check_results.ts";
import { describeGrade, GRADES } from "../../../core/grades.ts";
import { oneLine } from "../../../core/text.ts";
import { openHarness } from "../../../engine/harness/harness.ts";
import type { CommitReport } from "../../../engine/verify/examine.ts";
import type { Verification, VerifyOptions } from "../../../engine/verify/verify.ts";
import { notice, report } from "../../../exec/system/output.ts";
import { interruption } from "../../../exec/system/signals.ts";
import { SIGNERS_FILE } from "../../../tools/attestation/signers.ts";
import { subcommand } from "../../shared/options.ts";
import { paragraphs } from "../../shared/status_text.ts";

const STATES: Record<CommitReport["state"], string> = {
  intact: "intact: this is the tree that was checked and reviewed, under the approved plan",
  moved: "rebased or squashed: this is the change that was checked and reviewed, on another base",
  merged: "a merge, with no change of its own",
  released: "a release: it changes the version and the changelog alone",
  undone: "it takes the feature back, and does no more",
  unrecorded: "made by hand: nothing shows that it was checked or reviewed",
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
    .addOption(
      new Option("--require <grade>", "the least grade that each criterion must have").choices(GRADES),
    )
    .option("--allow-unrecorded", "list the commits that people made by hand, and pass them")
    .option("--json", "print JSON")
    .action(async (revision: string | undefined, flags: VerifyOptions & { json?: boolean }) => {
      using stop = interruption();
      const options = { ...flags, signal: stop.signal, onProgress: notice };
      const result = await (await openHarness()).verify(revision, options);
      report(
        flags,
        result,
        () => paragraphs([...result.commits.map(describe), conclusion(result, revision)]),
      );
      if (!result.ok) Deno.exitCode = 1;
    });
}

function describe(report: CommitReport): string {
  const { commit, subject, feature, state, needs_rerun, criteria, key, signer, broken, bypasses, rerun } =
    report;
  const lines = [
    needs_rerun && state !== "broken"
      ? `${state}: git cannot show that this is the reviewed change`
      : STATES[state],
    ...key ? [`signed by ${signer ?? `a key that no ${SIGNERS_FILE} vouches for`}: ${key}`] : [],
    ...criteria.map((each) => `${describeGrade(each)}\n  ${oneLine(each.text, 200)}`),
    ...broken.map(({ link, detail }) => `[${link}] ${detail}`),
    ...bypasses.map(({ detail, by, at }) => `bypass: ${detail} (${by}, ${at})`),
    ...rerun?.checks.flatMap((check) =>
      check.passed ? `rerun: ${check.name} passed` : describeFailedChecks([check])
    ) ?? [],
    ...rerun?.untried ? [rerun.untried] : [],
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
