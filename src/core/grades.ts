// How far each criterion has been shown to hold. No output claims more than its grade.
import { INTEGRATION } from "./chain.ts";
import type { ProofResult } from "./events.ts";
import type { Facts } from "./facts.ts";
import { taskProgress } from "./progress.ts";
import { proofFor } from "./proofs.ts";

/** The best first. */
export const GRADES = ["proven", "tested", "preserved", "reviewed"] as const;

/** `unproven` is no grade: not even a reviewer has passed the change. */
export type Grade = typeof GRADES[number] | "unproven";

export interface Graded {
  id: string;
  text: string;
  grade: Grade;
  /** The test that shows it. */
  test: string | null;
  /** Why the grade is no higher. */
  why: string | null;
}

/** Empty until the whole change has been checked. */
export function gradesOf(facts: Pick<Facts, "chain" | "progress">): Graded[] {
  const { chain, progress: { final, tester } } = facts;
  const { done, verdicts } = taskProgress(facts.progress, INTEGRATION);
  const review = verdicts.findLast(({ source }) => source !== "security");
  const floor = done && review?.source !== "waiver" ? "reviewed" : "unproven";
  if (!final) return [];

  return (chain.discovery?.criteria ?? []).map(({ id, text }): Graded => {
    const results = final.proofs?.filter(({ criteria }) => criteria.includes(id)) ?? [];
    const [testers, own] = [
      results.filter(({ by }) => by === "tester"),
      results.filter(({ by }) => by !== "tester"),
    ];
    const holding = (some: ProofResult[]): ProofResult | undefined =>
      some.every(({ proven, by }) => proven && by) ? some[0] : undefined;
    const best = holding(testers) ?? holding(own);
    const fault = (some: ProofResult[], whose: string): string | undefined => {
      const failed = some.find(({ proven }) => !proven);
      return failed && `${whose} test ${failed.outcome}`;
    };
    const noTester = fault(testers, "The tester's") ??
      (tester.written ? "No test of the tester's stands for it" : "No tester wrote a test for it");
    if (!best) {
      const why = fault(own, "Its") ??
        (own.length > 0
          ? "Its tests were run by a release that did not try whether they depend on the change"
          : undefined) ??
        fault(testers, "The tester's") ?? "No test stands for it";
      return { id, text, grade: floor, test: null, why };
    }
    const test = [best.tests.join(", "), best.test].filter(Boolean).join(": ");
    if (best.kind === "preserved") {
      // Any one of its tests is no more about the criterion than the others are.
      return {
        id,
        text,
        grade: "preserved",
        test: best.tests.join(", "),
        why: "It asks for no new behaviour",
      };
    }
    if (best.blind) return { id, text, grade: "proven", test, why: null };
    const why = best.by === "tester" ? "The tester and the developer were not kept apart" : noTester;
    return { id, text, grade: "tested", test, why };
  });
}

/** `preserved` is all that a test can show of behaviour that must not change, so it counts as `tested`. */
export function meets(grade: Grade, required: Grade): boolean {
  const rank = { proven: 3, tested: 2, preserved: 2, reviewed: 1, unproven: 0 };
  return rank[grade] >= rank[required];
}

/** The criteria whose grade is below what the plan's proofs promised. */
export function belowPromise(facts: Facts): Graded[] {
  return gradesOf(facts).filter(({ id, grade }) =>
    !meets(grade, (proofFor(facts, id)?.kind ?? "review") === "review" ? "reviewed" : "tested")
  );
}

export function describeGrade({ id, grade, test, why }: Omit<Graded, "text">): string {
  return `${id} ${grade}${test ? `, by ${test}` : ""}${why ? `. ${why}` : ""}`;
}
