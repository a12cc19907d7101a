// What has landed stays proven: the proofs of other features still pass on a merged or repaired tree.
import { featureRecordedAt } from "../../core/chain.ts";
import { describeFailedChecks } from "../../core/check_results.ts";
import type { CheckResult } from "../../core/events.ts";
import { type Check, checksOf, type Facts } from "../../core/facts.ts";
import { covers } from "../../core/footprint.ts";
import { heldProofs } from "../../core/proofs.ts";
import { oneLine } from "../../core/text.ts";
import { readRecord } from "../feature/record.ts";
import type { Clone } from "../workspaces/clone.ts";
import { resultOf } from "../workspaces/run_check.ts";
import type { Evidence } from "./evidence.ts";
import type { Run } from "./run_checks.ts";
import { runTests } from "./run_tests.ts";

/** A repair is held to the proofs of what it was merged with, as the base has them. No ruling sets those aside. */
export const landedProofs: Evidence = {
  source: "proofs",
  isFinal: true,
  async gather({ feature, facts, room, changeset, reports }) {
    const { project, snapshots } = feature;
    const { base, reopened } = facts.progress;
    const first = feature.entries().find((entry) => entry.type === "based")?.commit;
    if (!reopened || !first) return [];
    const arrived = (await snapshots.changes(first, base.commit)).flatMap(({ path, added }) =>
      added && featureRecordedAt(path) || []
    );
    const records = await Promise.all(
      [...new Set(arrived)].map((id) => readRecord(project, snapshots, base.commit, id)),
    );
    // Only this feature's checks have been approved.
    const landed = records.flatMap(({ sealed }) =>
      sealed ? [{ ...facts, progress: { ...facts.progress, final: sealed.facts.progress.final } }] : []
    );
    const tests = landed.flatMap(heldProofs).flatMap((proof) => proof.tests);
    const originals = (await snapshots.changes(changeset, base.tree)).filter(({ path }) =>
      covers(tests, path)
    );
    const tree = await snapshots.overlay(changeset, originals);
    const failed = await failingProofs(room, tree, landed, originals.length > 0 ? undefined : reports);
    return describeFailedChecks(failed).map((text) => ({
      detail: `A feature that has landed must stay proven. ${text}`,
    }));
  },
};

/** Runs the features' proofs, in one run for each check. Those that its `reports` on this very tree cover are left out. */
export async function failingProofs(
  room: Clone,
  tree: string,
  features: Facts[],
  reports?: Run["reports"],
): Promise<CheckResult[]> {
  const due = new Map<string, { check: Check; files: string[] }>();
  const paths = (await room.owner.snapshots.listing(tree)).map(({ path }) => path);
  for (const facts of features) {
    for (const { check: name, tests } of heldProofs(facts)) {
      const check = checksOf(facts).find((each) => each.name === name);
      // A check that gives no report cannot be narrowed, so it has run its proofs already.
      const report = reports?.get(name);
      const hasRun = (path: string): boolean =>
        !!reports && (report?.some(({ file }) => !file || file === path) ?? true);
      const files = paths.filter((path) => covers(tests, path) && !hasRun(path));
      if (check && files.length > 0) {
        due.set(check.command, { check, files: [...due.get(check.command)?.files ?? [], ...files] });
      }
    }
  }
  const failed: CheckResult[] = [];
  for (const { check, files } of due.values()) {
    await room.show(tree);
    const run = await runTests(room, check, {
      log: "proofs",
      select: { files: [...new Set(files)], args: [] },
    });
    const result = resultOf({ ...check, name: `proof in ${oneLine(files.join(", "))}` }, run);
    if (!result.passed) failed.push(result);
  }
  return failed;
}
