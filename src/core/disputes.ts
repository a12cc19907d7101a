// What a reviewer's rulings come to. With no ruling, a test that fails counts against the code.
import type { Dispute } from "./events.ts";
import type { Facts } from "./facts.ts";
import { failure, type Verdict } from "./verdict.ts";

type Ruling = NonNullable<Verdict["rulings"]>[number];

export function rulingOn({ kind, test, files }: Dispute, { rulings = [] }: Verdict): Ruling | undefined {
  const fitting = rulings.filter(({ fault, criterion }) =>
    fault === "code" || (kind === "tester" ? fault : criterion)
  );
  // A model may quote the name, put its file before it, or leave out its suites.
  const names = ({ test: given }: Ruling): boolean =>
    given === test || given.includes(`"${test}"`) || test.endsWith(` > ${given}`) ||
    files.some((file) => given.startsWith(file) && given.slice(file.length).replace(/^[\s:>]+/, "") === test);
  return fitting.find(names) ?? fitting.find((ruling) => files.includes(ruling.test.replace(/^\.\//, "")));
}

/** The verdict with a finding for each dispute that the code has lost, and the tester's tests that are wrong. */
export function withRulings(
  { chain }: Facts,
  verdict: Verdict,
  disputes: Dispute[],
): { verdict: Verdict; wrong: Dispute[] } {
  const criteria = chain.discovery?.criteria.map(({ id }) => id) ?? [];
  const isExcused = (dispute: Dispute): boolean => {
    const { fault, criterion } = rulingOn(dispute, verdict) ?? {};
    if (dispute.kind === "tester") return fault === "test";
    return dispute.planned ||
      fault !== "code" && criterion !== undefined && (criteria.length === 0 || criteria.includes(criterion));
  };
  const lost = failure("mechanical", disputes.filter((dispute) => !isExcused(dispute)).map(asFinding))
    .findings
    .map((finding, index) => ({ ...finding, id: `T${index + 1}` }));
  return {
    verdict: { ...verdict, findings: [...verdict.findings, ...lost] },
    wrong: disputes.filter((dispute) => dispute.kind === "tester" && isExcused(dispute)),
  };
}

/** A developer is told what failed and why, and never where the tester's test is. */
export function asFinding({ kind, test, files, outcome }: Dispute): { file?: string; detail: string } {
  return kind === "tester" ? { detail: `An acceptance test that you cannot see, "${test}", ${outcome}` } : {
    file: files[0],
    detail:
      `"${test}" ${outcome}. No criterion and no test_changes of the plan calls for that: mend the code, and put it back`,
  };
}
