// Whether a sealed journal shows, link by link, that its changeset was approved, checked, proven and reviewed.
import { INTEGRATION } from "./chain.ts";
import type { Entry, EntryOf } from "./events.ts";
import { type Facts, plannedTasks } from "./facts.ts";
import { taskProgress } from "./progress.ts";
import { runnableProofs } from "./proofs.ts";
import { confirmationOf, isStrict, securityPass } from "./strict.ts";

export interface BrokenLink {
  link:
    | "record"
    | "signature"
    | "grade"
    | "journal"
    | "chain"
    | "approval"
    | "tasks"
    | "checks"
    | "proofs"
    | "review"
    | "security"
    | "confirmation"
    | "tree";
  detail: string;
}

/** Stands for a secret in a record or a log. */
export const MASK = "[REDACTED]";

/** The signed parts that a commit carries. The rest of the signature is the config, which it may not. */
const COMMITTED_PARTS = ["discovery", "architecture", "plan", "contracts"];

export function brokenLinks(
  facts: Facts,
  entries: readonly Entry[],
  { changeset }: EntryOf<"sealed">,
): BrokenLink[] {
  const { approval } = facts.progress;
  if (!approval) return [{ link: "approval", detail: "The journal holds no approval" }];
  const broken: BrokenLink[] = [];
  const require = (holds: unknown, link: BrokenLink["link"], detail: string): void => {
    if (!holds) broken.push({ link, detail });
  };
  for (const part of COMMITTED_PARTS) {
    require(
      approval.signature[part] === facts.signature[part],
      "approval",
      `The ${part} is not what was approved`,
    );
  }
  for (const { id, checks } of plannedTasks(facts)) {
    for (const [name, command] of unmetChecks(entries, id, checks)) {
      broken.push({ link: "checks", detail: `Task ${id} has no pass of its own check ${name} (${command})` });
    }
    require(taskProgress(facts.progress, id).done, "tasks", `Task ${id} never passed`);
  }

  const checked = entries.filter((entry) => entry.type === "checked").findLast(({ task }) =>
    task === INTEGRATION
  );
  require(checked?.changeset === changeset, "checks", "The final checks did not run on the sealed changeset");
  require(approval.checks.length > 0, "checks", "No check was approved");
  for (const { name, command } of approval.checks) {
    const passed = checked?.results.some((result) => result.command === command && result.passed);
    require(passed, "checks", `The approved check ${name} (${command}) has no final pass`);
  }
  require(checked?.results.every(({ passed }) => passed) ?? true, "checks", "A final check failed");
  for (const criterion of new Set(runnableProofs(facts).flatMap(({ criteria }) => criteria))) {
    const results = checked?.proofs?.filter(({ criteria }) => criteria.includes(criterion)) ?? [];
    require(
      // One that does not hold only lowers its grade.
      results.length > 0,
      "proofs",
      `${criterion} has no result for its proof`,
    );
  }

  const { done, verdicts } = taskProgress(facts.progress, INTEGRATION);
  const review = verdicts.findLast(({ source }) => source !== "security");
  require(
    done && review?.verdict.status === "pass" && review.changeset === changeset,
    "review",
    "No passing review names the sealed changeset",
  );
  if (!isStrict(facts.progress)) return broken;
  require(
    securityPass(facts.progress)?.changeset === changeset,
    "security",
    "No passing security review names the sealed changeset",
  );
  require(
    confirmationOf(facts.progress, changeset),
    "confirmation",
    "No person confirmed the sealed changeset",
  );
  return broken;
}

/** A task that another tool approved ran no check here, and is listed among the bypasses. */
function unmetChecks(
  entries: readonly Entry[],
  task: string,
  checks: Record<string, string>,
): [string, string][] {
  const own = entries.filter((entry) => "task" in entry && entry.task === task);
  if (own.findLast((entry) => entry.type === "judged")?.source === "import") return [];
  const results = own.findLast((entry) => entry.type === "checked")?.results ?? [];
  // What counts as a secret depends on the text around it, which differs between the plan and the journal.
  return Object.entries(checks).filter(([name, command]) =>
    !results.some((result) =>
      result.passed && (result.command === command || (result.name === name && command.includes(MASK)))
    )
  );
}
