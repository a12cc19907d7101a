// The evidence for a feature's change as a whole, for the person who lets it go further.
import { INTEGRATION } from "../../../core/chain.ts";
import type { Entry } from "../../../core/events.ts";
import type { Facts } from "../../../core/facts.ts";
import type { Grade } from "../../../core/grades.ts";
import { type Outcome, outcomeOf } from "../../../views/outcome.ts";
import { taskProgress } from "../../../core/progress.ts";
import { isStrict, securityPass } from "../../../core/strict.ts";
import { describeFinding, errorsOf } from "../../../core/verdict.ts";
import { awaitingAcknowledgement, describeChange } from "../../../core/version.ts";
import {
  faint,
  type Line,
  section,
  type Span,
  stack,
  strong,
  styled,
  type Tone,
  wrap,
} from "../../../views/text/lines.ts";
import { mark } from "./marks.ts";

const GRADE_MEANINGS: Record<Grade, [Tone, string]> = {
  proven: ["good", "by a test that the developer never saw"],
  tested: ["good", "by a test that the developer could see"],
  preserved: ["good", "by tests that pass before and after"],
  reviewed: ["warn", "on a reviewer's word alone"],
  unproven: ["faint", "so far"],
};

/** What may need a decision comes first. */
export function changeLines(facts: Facts, entries: readonly Entry[], width: number): Line[] {
  const outcome = outcomeOf(facts, entries);
  const list = (texts: string[]): Line[] => texts.flatMap((text) => wrap(text, width, [faint("• ")]));
  const refusals = facts.progress.confirmations.flatMap(({ refusal }) => refusal ?? []);
  const { version } = outcome;
  return stack(
    section("Dependencies", dependencyLines(facts, width)),
    section("Security review", securityLines(facts, width)),
    section("Refused earlier", list(refusals)),
    section("Criteria", criterionLines(outcome, width)),
    section(
      "Checks",
      list(outcome.checks.map(({ name, command, outcome }) => `${name} (${command}) ${outcome}`)),
    ),
    section("Version", version ? [[`${version.previous} to ${version.version}`]] : []),
    section("Notes from review", list(outcome.review_notes)),
    section("Bypasses", list(outcome.bypasses.map(({ detail, by }) => `${detail} (${by})`))),
    section("Self-reported by the agent, and not verified", list(outcome.self_reported)),
  );
}

function dependencyLines(facts: Facts, width: number): Line[] {
  const waiting = awaitingAcknowledgement(facts);
  return (facts.progress.version?.changes ?? [])
    .map((change) => ({ ...change, text: describeChange(change) }))
    .toSorted((a, b) => Number(b.severity === "major") - Number(a.severity === "major"))
    .flatMap(({ severity, text }) =>
      wrap(text, width, [
        mark(waiting.includes(text) ? "parked" : "done"),
        styled(severity === "major" ? "warn" : "faint", ` ${severity.padEnd(8)}`),
      ])
    );
}

function securityLines({ progress }: Facts, width: number): Line[] {
  if (!isStrict(progress)) return [];
  const pass = securityPass(progress);
  const item = (lead: Span, text: string): Line[] => wrap(text, width, [lead]);
  const errors = taskProgress(progress, INTEGRATION).verdicts.filter(({ source }) => source === "security")
    .flatMap(({ verdict }) => errorsOf(verdict));
  return [
    pass ? [mark("done"), " Passed"] : [mark("pending"), " Not passed yet"],
    ...pass?.verdict.findings.flatMap((each) =>
      item(styled("warn", "  note      "), describeFinding(each))
    ) ?? [],
    ...errors.flatMap((each) =>
      item(pass ? faint("  repaired  ") : styled("bad", "  found     "), describeFinding(each))
    ),
  ];
}

function criterionLines({ criteria }: Outcome, width: number): Line[] {
  return criteria.flatMap(({ id, text, verdict, test, why }) => {
    const [tone, meaning] = GRADE_MEANINGS[verdict];
    const detail = (label: Span, words: string | null): Line[] =>
      words ? wrap(faint(words), width, [" ".repeat(id.length + 3), label]) : [];
    return [
      ...wrap(text, width, [mark(verdict === "unproven" ? "pending" : "done"), strong(` ${id} `)]),
      ...detail(styled(tone, `${verdict} `), meaning),
      ...detail("Test: ", test),
      ...detail("No higher: ", why),
    ];
  });
}
