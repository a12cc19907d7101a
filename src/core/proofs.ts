// What a proof must be to be approved.
import { type Discovery, DRAFTS, INTEGRATION, type Plan, type Problem, type Proof } from "./chain.ts";
import type { ProofResult } from "./events.ts";
import { checksOf, type Facts, footprintOf, plannedTasks } from "./facts.ts";
import { covers, overlap } from "./footprint.ts";
import { unsafeArgument } from "./proof_arguments.ts";

export function proofFor({ chain }: Pick<Facts, "chain">, criterion: string): Proof | undefined {
  return chain.plan?.proofs.find(({ criteria }) => criteria.includes(criterion));
}

export function runnableProofs({ chain }: Pick<Facts, "chain">): Proof[] {
  return chain.plan?.proofs.filter(({ kind }) => kind !== "review") ?? [];
}

export function describeProof(proof: Proof | undefined): string {
  if (!proof || proof.kind === "review") return "judged by review";
  const expected = proof.kind === "new" ? "fails before, passes after" : "passes before and after";
  return `${[proof.check, ...proof.args].join(" ")} (${proof.tests.join(", ")}): ${expected}`;
}

/** A plan with no proof at all leaves every criterion to review. One with any must account for each. */
export function proofCoverageProblems(discovery: Discovery, plan: Plan): Problem[] {
  if (plan.proofs.length === 0) return [];
  const asked = discovery.criteria.map(({ id }) => id);
  const problem = (message: string, line?: number): Problem => ({
    rule: "R4",
    file: DRAFTS.planner,
    line,
    message,
  });
  return [
    ...asked.filter((id) => !plan.proofs.some(({ criteria }) => criteria.includes(id)))
      .map((id) => problem(`${id} has no \`\`\`proof block: name its tests, or give it "kind: review"`)),
    ...plan.proofs.flatMap(({ criteria, line }) =>
      criteria.filter((id) => !asked.includes(id))
        .map((id) => problem(`The proof is for ${id}, which ${DRAFTS.interviewer} does not define`, line))
    ),
  ];
}

export function describeUnproven({ criteria, command, outcome }: ProofResult): string {
  return `The proof of ${criteria.join(", ")} (${command}) ${outcome}`;
}

/** A proof is an approved check with arguments, and never free shell. */
export function faultOfCommand(facts: Facts, proof: Proof): string | undefined {
  const names = checksOf(facts).filter(({ validator }) => !validator).map(({ name }) => name);
  if (names.length === 0) {
    return `The proof names the check "${proof.check}", but there are no checks: add "checks" to harness.config.json`;
  }
  if (!names.includes(proof.check)) {
    return `The proof's check "${proof.check}" is none of: ${names.join(", ")}`;
  }
  const unsafe = proof.args.find(unsafeArgument);
  return unsafe && `The proof's argument "${unsafe}" ${unsafeArgument(unsafe)}`;
}

/** What would make a proof fail only after its developer has been paid. */
export function proofProblems(
  facts: Facts,
  whyNotCollected?: (proof: Proof) => string | undefined,
): Problem[] {
  const footprint = footprintOf(facts, INTEGRATION);
  return runnableProofs(facts).flatMap((proof): Problem[] => {
    // On a red base, a test that is there already may be the one that fails.
    const isWritable = proof.kind !== "new" || facts.progress.base.red ||
      proof.tests.some((path) =>
        covers(footprint, path) || overlap([path], plannedTasks(facts).flatMap((task) => task.footprint))
      );
    const message = faultOfCommand(facts, proof) ?? whyNotCollected?.(proof) ??
      (isWritable
        ? undefined
        : `No task may write the proof's ${proof.tests.join(", ")}: add it to a footprint`);
    return message ? [{ rule: "plan", file: DRAFTS.planner, line: proof.line, message }] : [];
  });
}

/** The proofs that held on the whole change, the tester's among them, as they can be run again. */
export function heldProofs(facts: Facts): Proof[] {
  return (facts.progress.final?.proofs ?? []).filter(({ proven }) => proven).flatMap((result): Proof[] => {
    const { criteria, kind, tests } = result;
    // A stored result may leave these two to the plan.
    const { check, args = [] } = result.check ? result : proofFor(facts, criteria[0] ?? "") ?? {};
    return check
      ? [{ criteria, kind: kind === "preserved" ? kind : "new", check, args, tests, line: 0 }]
      : [];
  });
}
