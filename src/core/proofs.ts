// What a proof must be to be approved, and what its two runs must show for it to count.
import { type Discovery, DRAFTS, type Plan, type Problem, type Proof } from "./chain.ts";
import type { ProofResult } from "./events.ts";
import type { Facts } from "./facts.ts";

/** One run of a proof's command. */
export interface ProofRun {
  /** Undefined if it timed out. */
  exitCode: number | undefined;
  /** How many tests its output says were run, if it says. */
  tests: number | undefined;
}

/** What a shell exits with when it cannot find or start the command. */
const NOT_STARTED = [126, 127];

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

/** Why the run on the final tree proves nothing, if it does not. */
export function faultOnFinal({ exitCode, tests }: ProofRun): string | undefined {
  if (exitCode === undefined) return "timed out";
  if (NOT_STARTED.includes(exitCode)) return "could not be started";
  if (exitCode !== 0) return `exited ${exitCode}`;
  return tests === 0 ? "ran no test" : undefined;
}

/** The same for the run on the base code, with the proof's test files laid over it. */
export function faultOnBase({ kind }: Proof, run: ProofRun): string | undefined {
  const fault = faultOnFinal(run);
  if (kind === "preserved") {
    return fault && `${fault} on the base code, so it shows no behaviour that was kept`;
  }
  if (run.exitCode === 0) return `${fault ?? "passes"} without the change, so it proves nothing about it`;
  return run.exitCode === undefined || NOT_STARTED.includes(run.exitCode)
    ? `${fault} on the base code`
    : undefined;
}

export function describeUnproven({ criteria, command, outcome }: ProofResult): string {
  return `The proof of ${criteria.join(", ")} (${command}) ${outcome}`;
}
