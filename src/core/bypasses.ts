// Every decision in a journal that let a feature past a gate, with who made it and when.
import { INTEGRATION } from "./chain.ts";
import { rulingOn } from "./disputes.ts";
import type { Entry, EntryOf } from "./events.ts";
import { HOST } from "./roles.ts";
import { oneLine } from "./text.ts";
import { describeFinding } from "./verdict.ts";

export interface Bypass {
  kind: string;
  by: string;
  at: string;
  detail: string;
}

export function bypassesIn(entries: readonly Entry[]): Bypass[] {
  const queuedBy = entries.find((entry) => entry.type === "opened")?.by ?? "";
  const selfReviews = selfReviewsIn(entries);
  const lastReview = entries.findLast((entry) =>
    entry.type === "judged" && entry.task === INTEGRATION && entry.source !== "security"
  );
  let tripped: string[] = [];
  const found = entries.flatMap((entry): Bypass[] => {
    const bypass = (kind: string, detail: string, by = "by" in entry ? entry.by : queuedBy): Bypass => (
      { kind, by, at: entry.at, detail: oneLine(detail, 300) }
    );
    const relayed = (decision: string): Bypass =>
      bypass("relayed", `The ${decision} was relayed by the host`);
    switch (entry.type) {
      case "based":
        return entry.red ? [bypass("red_base", "The checks were allowed to fail on the base")] : [];
      case "imported":
        return entries.some((other) => other.type === "judged" && other.source === "import")
          ? [bypass("imported", "Some task reviews were taken over from another tool")]
          : [];
      case "approved":
        return entry.amendment !== undefined ? [] : [
          ...entry.auto ? [bypass("auto_approve", "No person read the plan", queuedBy)] : [],
          ...entry.relayed ? [relayed("approval")] : [],
          ...entry.forced.map((problem) => bypass("force", `Overrode ${problem}`)),
          ...entry.relaxed.map((setting) => bypass("relaxed", setting)),
        ];
      case "signed_off":
        return entry.relayed ? [relayed("sign-off of the architecture")] : [];
      case "confirmation":
        return entry.relayed && entry.refusal === undefined ? [relayed("confirmation")] : [];
      case "amended":
        return entry.loosens.map((change) => bypass("amendment", `Amendment ${entry.version} ${change}`));
      case "judged":
        if (entry.source === "waiver") return [bypass("review_waived", "No reviewer saw the whole change")];
        return entry === lastReview
          ? expectationsIn(entries, entry).map((detail) => bypass("changed_expectation", detail, "reviewer"))
          : [];
      case "checked":
        return entry.beside && entry === entries.findLast(({ type }) => type === "checked")
          ? [
            bypass(
              "dirty_checkout",
              `The checks ran beside uncommitted files that the commit lacks: ${entry.beside.join(", ")}`,
            ),
          ]
          : [];
      case "dismissed":
        return [bypass("dismissed", `Dismissed the finding: ${describeFinding(entry.finding)}`)];
      case "tests_refused":
        return entry.dropped
          ? [
            bypass(
              "test_dropped",
              `Dropped the tester's ${entry.files.join(", ")}: ${entry.reason}`,
              "reviewer",
            ),
          ]
          : [];
      case "overridden":
        return [bypass("overridden", `Ran with ${entry.setting}`)];
      case "relayed":
        return [{ ...relayed(`decision to ${entry.decision}`), by: entry.host }];
      case "call_ended": {
        const review = selfReviews.get(entry.call);
        return review && entry.outcome === "replied" ? [bypass("self_review", review, "host")] : [];
      }
      case "deps_acknowledged":
        return [bypass("major_dependency", `Acknowledged ${entry.changes.join(", ")}`)];
      case "parked":
        tripped = entry.park.reasons.filter((reason) =>
          /^(denied_command|retry_cap|zero_retry_class|repeat_finding|too_many|footprint|burndown|unreviewed)/
            .test(reason)
        );
        return [];
      case "resumed":
        return tripped.splice(0).map((reason) =>
          bypass("breaker_reset", `Reset the breaker after ${reason}`)
        );
      default:
        return [];
    }
  });
  // A setting that two approvals both signed is one decision.
  const repeats = (a: Bypass, b: Bypass): boolean =>
    a.kind !== "breaker_reset" && a.kind === b.kind && a.detail === b.detail;
  return found.filter((bypass, index) => !found.slice(0, index).some((earlier) => repeats(earlier, bypass)));
}

/** By call, the reviews that a host gave of work that a host had done. */
function selfReviewsIn(entries: readonly Entry[]): Map<string, string> {
  const calls = entries.filter((entry) => entry.type === "call_started").filter(({ provider }) =>
    provider === HOST
  );
  const isOwn = (task: string): boolean =>
    calls.some((call) => call.role === "developer" && (task === INTEGRATION || call.task === task));
  return new Map(
    calls.flatMap(({ call, role, task }) =>
      task && role !== "developer" && isOwn(task)
        ? [[
          call,
          `Self-review: the host that wrote the code also gave the ${
            role === "security" ? "security " : ""
          }review of ${task}`,
        ]]
        : []
    ),
  );
}

/** What the base's checks expected and the change does not meet, each with what allows it. */
function expectationsIn(entries: readonly Entry[], { verdict }: EntryOf<"judged">): string[] {
  const { disputes = [] } = entries.filter((entry) => entry.type === "checked").at(-1) ?? {};
  return disputes.filter(({ kind }) => kind === "expectation").map((dispute) =>
    `Changed expectation, for ${rulingOn(dispute, verdict)?.criterion ?? "the plan's test_changes"}: ` +
    `${dispute.files[0]}: "${dispute.test}" ${dispute.outcome}`
  );
}
