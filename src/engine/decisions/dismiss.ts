// A person overrules a finding, on the record.
import { openFindings } from "../../core/asks/breaker.ts";
import { HarnessError } from "../../core/error.ts";
import type { Event } from "../../core/events.ts";
import type { Facts } from "../../core/facts.ts";
import { hint, RUN } from "../../core/hint.ts";
import { taskProgress } from "../../core/progress.ts";
import { oneLine } from "../../core/text.ts";
import { describeFinding, errorsOf, type Finding, isAmong } from "../../core/verdict.ts";
import type { Feature } from "../feature/feature.ts";
import { addAnswer, decide, type Decider, resumption, workAgain } from "./decide.ts";

/** Work that has no other finding against it is judged again as it is, with no developer. */
export async function dismiss(
  feature: Feature,
  names: string[],
  decider: Decider & { reason?: string } = {},
): Promise<Finding[]> {
  const findings = namedFindings(feature.facts(), names).map(({ finding }) => finding);
  await decide(feature, decider, (facts, who) => {
    const { progress } = facts;
    const cleared = [...new Set(namedFindings(facts, names).map(({ task }) => task))].filter((task) => {
      const { failure } = taskProgress(progress, task);
      return failure &&
        errorsOf(failure.verdict).every((each) => isAmong([...progress.dismissed, ...findings], each));
    });
    return [
      ...findings.map((finding): Event => ({ type: "dismissed", ...who, finding })),
      ...resumption(facts, who.by),
      ...cleared.map((task) => workAgain(progress, task, true)),
    ];
  });
  if (decider.reason?.trim()) await addAnswer(feature, `Why dismiss ${names.join(", ")}?`, decider.reason);
  return findings;
}

export function namedFindings(facts: Facts, names: string[]): ReturnType<typeof openFindings> {
  const open = openFindings(facts.progress);
  return names.map((name) => {
    const found = open.find((each) => each.name.toLowerCase() === name.trim().toLowerCase());
    if (found) return found;
    throw new HarnessError(
      "usage",
      `Feature ${facts.id} has no finding "${oneLine(name)}" that can be dismissed`,
      {
        hint: open.length > 0
          ? `Name one of: ${
            open.map(({ name, finding }) => `${name} (${oneLine(describeFinding(finding), 60)})`).join(", ")
          }`
          : hint`A check or a proof that fails cannot be. See: ${RUN.status(facts.id)}`,
      },
    );
  });
}
