// What `verify` has found, as plain text.
import { describeFailedChecks } from "../../core/check_results.ts";
import { describeGrade } from "../../core/grades.ts";
import { oneLine } from "../../core/text.ts";
import type { CommitReport } from "../../engine/verify/examine.ts";
import type { Verification } from "../../engine/verify/verify.ts";
import { SIGNERS_FILE } from "../../tools/attestation/signers.ts";
import { paragraphs } from "./status_text.ts";

const STATES: Record<CommitReport["state"], string> = {
  intact: "intact: this is the tree that was checked and reviewed, under the approved plan",
  moved: "rebased or squashed: this is the change that was checked and reviewed, on another base",
  merged: "a merge, with no change of its own",
  released: "a release: it changes the version and the changelog alone",
  undone: "it takes the feature back, and does no more",
  unrecorded: "made by hand: nothing shows that it was checked or reviewed",
  broken: "broken",
};

export function describeVerification(result: Verification, revision?: string): string {
  return paragraphs([...result.commits.map(describe), conclusion(result, revision)]);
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
