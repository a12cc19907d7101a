// A person overrules a finding, on the record.
import { openFindings } from "../../core/asks/breaker.ts";
import { HarnessError } from "../../core/error.ts";
import type { Event } from "../../core/events.ts";
import type { Facts } from "../../core/facts.ts";
import { taskProgress } from "../../core/progress.ts";
import { oneLine } from "../../core/text.ts";
import { describeFinding, errorsOf, type Finding, isAmong } from "../../core/verdict.ts";
import type { Feature } from "../feature/feature.ts";
import { currentUser } from "../feature/project.ts";
import { syncQueue } from "../feature/queue.ts";
import type { Decider } from "./architecture.ts";
import { addAnswer, assertOpen, resumption } from "./decisions.ts";

/** Work that has no other finding against it is judged again as it is, with no developer. */
export async function dismiss(
  feature: Feature,
  names: string[],
  decider: Decider & { reason?: string } = {},
): Promise<Finding[]> {
  const { by = currentUser(feature.project), relayed } = decider;
  let findings: Finding[] = [];
  await feature.update((facts): Event[] => {
    assertOpen(facts);
    const { progress } = facts;
    const chosen = namedFindings(facts, names);
    findings = chosen.map(({ finding }) => finding);
    const again = [...new Set(chosen.map(({ task }) => task))].flatMap((task): Event[] => {
      const { work, failure, attempts } = taskProgress(progress, task);
      if (
        !failure ||
        !errorsOf(failure.verdict).every((each) => isAmong([...progress.dismissed, ...findings], each))
      ) return [];
      const { from = progress.accepted, tree = from, digest = "", said } = work ?? {};
      return [{
        type: "worked",
        task,
        attempt: attempts + 1,
        from,
        tree,
        digest,
        denied: [],
        said,
        submitted: true,
      }];
    });
    return [
      ...findings.map((finding): Event => ({ type: "dismissed", by, relayed, finding })),
      ...resumption(facts, by),
      ...again,
    ];
  });
  if (decider.reason?.trim()) await addAnswer(feature, `Why dismiss ${names.join(", ")}?`, decider.reason);
  await syncQueue(feature);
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
          : `A check or a proof that fails cannot be. See: agent-harness status ${facts.id}`,
      },
    );
  });
}
