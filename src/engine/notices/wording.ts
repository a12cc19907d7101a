// The words of each notice.
import { branchOf } from "../../core/chain.ts";
import { titleOf } from "../../core/commit_message.ts";
import type { Facts } from "../../core/facts.ts";
import { GRADES, gradesOf } from "../../core/grades.ts";
import type { Notice } from "../../core/notice.ts";
import { plural } from "../../core/text.ts";
import type { Fault } from "../loop/fault.ts";

export interface RunEnd {
  /** As in the run's log. `held_up` is a watching loop's, which stays up and tries again. */
  ending: string;
  features: string[];
  errors: Fault[];
}

const ENDINGS: Record<string, string> = {
  finished: "has finished",
  until: "has stopped at --until",
  interrupted: "was interrupted",
  max_cost: "has stopped at --max-cost",
  held_up: "is held up, and will try again",
};

export function featureNotice(facts: Facts, event: "parked" | "committed" | "landed"): Notice {
  const { id, progress: { opened, parked, landed, pullRequest } } = facts;
  const notice = (text: string, next: string | null): Notice => ({ event, feature: id, text, next });
  const title = titleOf(opened.description);
  switch (event) {
    case "parked":
      return notice(`${id} needs you: ${parked?.park.question}`, parked?.park.next ?? null);
    case "committed":
      return notice(
        `${id} is committed to ${branchOf(id, opened.branch)}${gradeCounts(facts)}: ${title}`,
        // One that is merged on GitHub may have no local branch to land on.
        `agent-harness ${opened.issue || pullRequest ? "status" : "land"} ${id}`,
      );
    case "landed":
      return notice(`${id} has landed on ${landed?.onto}: ${title}`, null);
  }
}

export function runNotice(repository: string, { ending, features, errors }: RunEnd): Notice {
  const [first] = errors;
  const taken = features.length > 0 ? `, after ${plural(features.length, "feature")}` : "";
  const causes = errors.map(({ feature, message }) => feature ? `${feature}: ${message}` : message);
  return {
    event: "run_ended",
    feature: ending === "held_up" && first?.feature || null,
    text: [`The loop in ${repository} ${ENDINGS[ending] ?? "has stopped on an error"}${taken}`, ...causes]
      .join(". "),
    next: first?.hint ?? "agent-harness status",
  };
}

function gradeCounts(facts: Facts): string {
  const grades = gradesOf(facts).map(({ grade }) => grade);
  const counts = [...GRADES, "unproven"].flatMap((name) => {
    const count = grades.filter((grade) => grade === name).length;
    return count > 0 ? `${count} ${name}` : [];
  });
  return counts.length > 0 ? ` (${counts.join(", ")})` : "";
}
