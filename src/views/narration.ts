// Each journal entry as one line for a person. Entries that would only be noise have none.
import { describeSpend, totalSpend } from "../core/budget.ts";
import { branchOf, DRAFTS } from "../core/chain.ts";
import type { Entry, EntryOf } from "../core/events.ts";
import type { Facts } from "../core/facts.ts";
import { describeDecider } from "../core/strict.ts";
import { formatNumber, oneLine, plural } from "../core/text.ts";
import { describeFinding, errorsOf } from "../core/verdict.ts";
import { NO_BUMP } from "../core/version.ts";

export function narrate(entry: Entry, { id, progress }: Facts): string | undefined {
  switch (entry.type) {
    case "opened":
      return `queued by ${entry.by}`;
    case "track_chosen":
      return `put on track ${entry.track} by ${entry.by}`;
    case "based":
      return `starts from ${entry.ref} at ${entry.commit.slice(0, 7)}`;
    case "imported":
      return entry.carried.length > 0
        ? `carried over ${plural(entry.carried.length, "uncommitted file")}`
        : undefined;
    case "activated":
      return `taken up in place by ${entry.by}`;
    case "cleared":
      return `cleared from the checkout by ${entry.by}`;
    case "gated":
      return `${entry.tool} ${entry.decision === "asked" ? "left to a person" : "refused"}: [${entry.rule}] ${
        oneLine(entry.evidence, 200)
      }`;
    case "bypassed":
      return `commit ${entry.commit.slice(0, 7)} went round the commit gate`;
    case "call_started": {
      const attempt = entry.attempt > 1 ? `, attempt ${entry.attempt}` : "";
      const skills = entry.skills?.length ? `; skills: ${oneLine(entry.skills.join(", "), 200)}` : "";
      return `${about(entry.task)}${entry.role} started (${entry.provider}${attempt}${skills})`;
    }
    case "call_ended": {
      const { role, task } = progress.calls.get(entry.call)?.started ?? {};
      if (entry.outcome === "replied" && !entry.usage) return undefined;
      return `${about(task)}${role} ${entry.outcome}${
        entry.usage ? ` (${describeSpend(totalSpend([entry]))})` : ""
      }`;
    }
    case "waiting":
      return `waiting until ${entry.until}: ${entry.reason}`;
    case "drafted":
      return `stored ${(DRAFTS as Record<string, string>)[entry.role] ?? entry.role}`;
    case "discussed":
      return `architecture ${entry.revise ? "sent back" : "discussed"} by ${describeDecider(entry)}: ${
        oneLine(entry.text, 200)
      }`;
    case "signed_off":
      return `architecture signed off by ${describeDecider(entry)}`;
    case "confirmation":
      return `${entry.refusal === undefined ? "confirmed" : "confirmation refused"} by ${
        describeDecider(entry)
      }`;
    case "reply_refused":
      return `${about(entry.task)}the ${entry.role}'s reply was refused: ${
        oneLine(entry.problems[0] ?? "", 200)
      }`;
    case "scheduled":
      return `scheduled ${plural(entry.graph.order.length, "task")}: ${
        oneLine(entry.graph.order.join(", "), 200)
      }`;
    case "approved": {
      if (entry.amendment !== undefined) return undefined;
      const forced = entry.forced.length > 0 ? `, overriding ${plural(entry.forced.length, "problem")}` : "";
      return `approved by ${entry.by}, with a budget of ${formatNumber(entry.budget)} tokens${forced}`;
    }
    case "rejected":
      return `rejected by ${entry.by}: ${oneLine(entry.feedback, 200)}`;
    case "amended":
      return `amendment ${entry.version} by ${entry.by}: ${oneLine(entry.reason, 200)}`;
    case "amendment_requested":
      return `an amendment waits for a person: it ${oneLine(entry.loosens.join(", "), 200)}`;
    case "amendment_refused":
      return `amendment refused by ${entry.by}`;
    case "versioned":
      return entry.version
        ? `version ${entry.previous} to ${entry.version}`
        : entry.skipped === NO_BUMP
        ? undefined
        : `version left alone: ${entry.skipped}`;
    case "deps_acknowledged":
      return `${entry.by} acknowledged ${oneLine(entry.changes.join(", "), 200)}`;
    case "overridden":
      return `${entry.by} runs with ${entry.setting}`;
    case "completed":
      return "completed, with no commit";
    case "pull_request":
      return entry.url ? `pushed to ${entry.url}` : undefined;
    case "landed":
      return entry.commit ? `landed on ${entry.onto}` : `failed its checks when merged with ${entry.onto}`;
    case "checked": {
      const results = [
        ...entry.results.map(({ name, outcome }) => `${name} ${outcome}`),
        ...entry.proofs?.map(({ criteria, proven, by }) =>
          `${by === "tester" ? "the tester's " : ""}proof of ${criteria.join(" ")} ${
            proven ? "holds" : "does not hold"
          }`
        ) ?? [],
      ].join(", ");
      return `${about(entry.task ?? "base")}checks: ${oneLine(results, 300)}`;
    }
    case "judged":
      return about(entry.task) + judgement(entry);
    case "rewritten": {
      const files = oneLine(entry.files.join(", "), 200);
      return entry.by === "plan"
        ? `taken back, since the new plan does not cover it: ${files}`
        : `changed after its review (${entry.by}), so the final stages run again: ${files}`;
    }
    case "scripts_ran":
      return entry.results.map(({ name, passed, outcome, output }) =>
        passed
          ? `script ${name} ran`
          : `warning: script ${name} ${outcome}${output && `: ${oneLine(output, 200)}`}`
      ).join("; ") || undefined;
    case "tests_written":
      return `the tester wrote ${plural(entry.files.length, "file")}`;
    case "tests_refused":
      return `${entry.dropped ? "dropped" : "sent back"} the tester's ${oneLine(entry.files.join(", "))}: ${
        oneLine(entry.reason, 200)
      }`;
    case "revised":
      return `revised by ${describeDecider(entry)}: ${oneLine(entry.text, 200)}`;
    case "dismissed":
      return `${describeDecider(entry)} dismissed: ${oneLine(describeFinding(entry.finding), 200)}`;
    case "reopened":
      return `reopened by ${entry.by}`;
    case "undone":
      return `taken back from ${entry.onto} by ${entry.by}`;
    case "warned":
      return `warning: ${entry.message}`;
    case "parked":
      return `parked: ${oneLine(entry.park.question, 300)}`;
    case "resumed":
      return `${entry.answered ? "answered" : "resumed"} by ${entry.by}`;
    case "stalled":
      return `stalled: ${entry.message}`;
    case "task_committed":
      return about(entry.task) +
        (entry.commit
          ? `committed ${entry.commit.slice(0, 7)}`
          : `no commit of its own, since ${oneLine(entry.reason ?? "", 300)}`);
    case "commit_refused":
      return "the repository's commit hook refused the change";
    case "committed":
      return entry.commit
        ? `committed ${entry.commit.slice(0, 7)} to ${branchOf(id, progress.opened.branch)}`
        : "committed";
    case "abandoned":
      return `abandoned by ${entry.by}`;
    default:
      return undefined;
  }
}

function about(task: string | undefined): string {
  return task ? `${task}: ` : "";
}

function judgement({ verdict, source, attempt }: EntryOf<"judged">): string {
  if (source === "waiver") return "passed with no review";
  if (source === "whole") return "left to the checks and review of the whole change";
  if (source === "task_review") return "covered by the review of its only task";
  const review = source === "security" ? " security review" : " review";
  if (verdict.status === "pass") {
    return `passed${review}${
      verdict.findings.length > 0 ? `, with ${plural(verdict.findings.length, "note")}` : ""
    }`;
  }
  const first = errorsOf(verdict)[0] ?? verdict.findings[0];
  const point = first ? `: ${oneLine(describeFinding(first), 200)}` : "";
  return `attempt ${attempt} failed${
    source === "review" || source === "security" ? review : ""
  } (${verdict.failure_class})${point}`;
}
