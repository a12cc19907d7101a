// The proofs that the plan names, whose tests the developers wrote.
import { basename } from "node:path";
import { INTEGRATION, type Problem } from "../../core/chain.ts";
import { checksOf, type Facts } from "../../core/facts.ts";
import { declaresDependencies } from "../../core/footprint.ts";
import { taskProgress } from "../../core/progress.ts";
import { describeUnproven, proofProblems, runnableProofs } from "../../core/proofs.ts";
import type { Feature } from "../feature/feature.ts";
import { reportsOf } from "./baseline.ts";
import type { Evidence } from "./evidence.ts";
import { NOT_OLD, tryProofs, UNBUILT } from "./try_proofs.ts";

/** One whose tests fail on the change fails the attempt. */
export const proofs: Evidence = {
  source: "proofs",
  isFinal: true,
  async gather({ feature, facts, room, changeset, checked }) {
    const { base, baseline } = facts.progress;
    const planned = runnableProofs(facts);
    const known = [...(await reportsOf(feature, baseline?.results)).values()].flat();
    const tried = await tryProofs(room, planned, { base: base.tree, changeset }, known);
    checked.proofs = [
      ...checked.proofs ?? [],
      ...tried.map(({ result }) => ({ ...result, by: "developer" as const })),
    ];
    return tried.filter(({ failing }) => failing.length > 0).map(({ result }) => ({
      detail: describeUnproven(result),
    }));
  },
};

/** One that passes and shows nothing gets one repair, unless the tester has shown it. After that it only lowers a grade. */
export const hollowProofs: Evidence = {
  source: "hollow",
  isFinal: true,
  gather({ facts, checked: { proofs = [] } }) {
    const wasRepaired = taskProgress(facts.progress, INTEGRATION).verdicts.some(({ source }) =>
      source === "hollow"
    );
    const shown = proofs.filter(({ proven, by }) => proven && by === "tester").flatMap(({ criteria }) =>
      criteria
    );
    const hollow = proofs.filter(({ proven, by, criteria, outcome }) =>
      !proven && by === "developer" && ![UNBUILT, NOT_OLD].includes(outcome) &&
      !criteria.every((id) => shown.includes(id))
    );
    return Promise.resolve(wasRepaired ? [] : hollow.map((result) => ({ detail: describeUnproven(result) })));
  },
};

/** With the proofs whose files their check can never run, for which the base has to be read. */
export async function allProofProblems({ snapshots }: Feature, facts: Facts): Promise<Problem[]> {
  if (runnableProofs(facts).length === 0) return [];
  const { canCollect } = await import("../../exec/test_runners/can_collect.ts");
  const tree = await snapshots.tree(facts.progress.base.tree);
  const manifests = await tree.read(
    tree.paths.filter(declaresDependencies).filter((path) => !/lock/.test(basename(path))),
  );
  return proofProblems(facts, ({ check, tests }) => {
    const command = checksOf(facts).find(({ name }) => name === check)?.command ?? "";
    const foreign = tests.find((file) =>
      !canCollect(command, file, (path) => manifests.get(path), [...tree.paths])
    );
    return foreign && `The check "${check}" (${command}) can never run the proof's ${foreign}`;
  });
}
