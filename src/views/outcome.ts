// One page on a finished feature, for whoever reviews its commit: criterion, task, proof, verdict and cost.
import { describeSpend, type Spend, spendOf, totalSpend } from "../core/budget.ts";
import { type Bypass, bypassesIn } from "../core/bypasses.ts";
import { INTEGRATION } from "../core/chain.ts";
import { titleOf } from "../core/commit_message.ts";
import { type Entry, FORMAT_VERSION } from "../core/events.ts";
import { type Facts, plannedTasks } from "../core/facts.ts";
import { type Grade, gradesOf } from "../core/grades.ts";
import { taskProgress } from "../core/progress.ts";
import { confirmationOf, describeDecider, securityPass } from "../core/strict.ts";
import { markdownTable, oneLine, printable } from "../core/text.ts";
import { describeFinding } from "../core/verdict.ts";

export interface Outcome {
  v: number;
  feature: string;
  title: string;
  track: string;
  base: string;
  changeset: string | null;
  approved_by: string | null;
  /** These three are null off the strict track. */
  architecture: { alternatives: string[]; recommendation: string } | null;
  security: { notes: string[] } | null;
  confirmed_by: string | null;
  criteria: {
    id: string;
    text: string;
    tasks: string[];
    proof: { command: string; tests: string[] } | null;
    verdict: Grade;
    /** The test that shows it, and why the grade is no higher. */
    test: string | null;
    why: string | null;
  }[];
  tasks: { id: string; attempts: number; verdict: string; spend: Spend }[];
  checks: { name: string; command: string; outcome: string }[];
  version: { previous: string; version: string } | null;
  /** A reviewer's minor points, and what the agent said of its own work. The second is no evidence. */
  review_notes: string[];
  self_reported: string[];
  bypasses: Bypass[];
  spend: Spend;
}

const VERDICTS: Record<string, string> = {
  review: "passed review",
  task_review: "passed review",
  whole: "judged with the whole change",
  import: "imported",
  waiver: "not reviewed",
};

export function outcomeOf(facts: Facts, entries: readonly Entry[]): Outcome {
  const { id, chain, progress } = facts;
  const final = entries.filter((entry) => entry.type === "checked").findLast(({ task }) =>
    task !== undefined
  );
  const ids = [
    ...plannedTasks(facts).map(({ id }) => id),
    ...progress.tasks.has(INTEGRATION) ? [INTEGRATION] : [],
  ];
  const last = (task: string) =>
    taskProgress(progress, task).verdicts.findLast(({ source }) => source !== "security");
  const calls = Map.groupBy(progress.calls.values(), ({ started }) => started.task);
  const { previous, version } = progress.version ?? {};
  const { architecture } = chain;
  const [security, confirmation] = [securityPass(progress), confirmationOf(progress, progress.accepted)];
  return {
    v: FORMAT_VERSION,
    feature: id,
    title: titleOf(progress.opened.description),
    track: progress.opened.track,
    base: progress.base.commit,
    changeset: final?.changeset ?? null,
    approved_by: progress.signed?.by ?? null,
    architecture: architecture
      ? { alternatives: architecture.alternatives, recommendation: architecture.recommendation }
      : null,
    security: security ? { notes: security.verdict.findings.map(describeFinding) } : null,
    confirmed_by: confirmation ? describeDecider(confirmation) : null,
    criteria: gradesOf(facts).map(({ id, text, grade, test, why }) => {
      const proofs = final?.proofs?.filter(({ criteria }) => criteria.includes(id));
      const proof = proofs?.find(({ proven }) => proven) ?? proofs?.[0];
      return {
        id,
        text,
        tasks: plannedTasks(facts).filter(({ satisfies }) => satisfies.includes(id)).map((task) => task.id),
        proof: proof ? { command: proof.command, tests: proof.tests } : null,
        verdict: grade,
        test,
        why,
      };
    }),
    tasks: ids.map((id) => ({
      id,
      attempts: taskProgress(progress, id).attempts,
      verdict: taskProgress(progress, id).done
        ? VERDICTS[last(id)?.source ?? ""] ?? "passed checks"
        : "unfinished",
      spend: totalSpend(calls.get(id) ?? []),
    })),
    checks: final?.results.map(({ name, command, outcome }) => ({ name, command, outcome })) ?? [],
    version: previous && version ? { previous, version } : null,
    review_notes: [...new Set(ids.flatMap((id) => last(id)?.verdict.findings.map(describeFinding) ?? []))],
    self_reported: entries.flatMap((entry) => entry.type === "noted" ? [entry.text] : []),
    bypasses: bypassesIn(entries),
    spend: spendOf(progress),
  };
}

export function renderOutcome(outcome: Outcome): string {
  const { architecture, security, criteria, tasks, checks, version, bypasses } = outcome;
  const summary = [
    `Feature ${code(outcome.feature)}, track ${outcome.track}, from ${code(outcome.base.slice(0, 12))}.`,
    outcome.approved_by && `Approved by ${plain(outcome.approved_by)}.`,
    security && "Passed its security review.",
    outcome.confirmed_by && `Confirmed by ${plain(outcome.confirmed_by)}.`,
    version && `Version ${version.previous} to ${version.version}.`,
    `Spent: ${describeSpend(outcome.spend)}.`,
  ];
  const parts = [
    `# ${plain(outcome.title)}`,
    summary.filter(Boolean).join(" "),
    markdownTable(
      ["Criterion", "Task", "Grade", "Test", "Why no higher"],
      criteria.map((
        { id, text, tasks, verdict, test, why },
      ) => [`${id}: ${plain(text)}`, tasks.join(", "), verdict, test ? code(test) : "", plain(why ?? "")]),
    ),
    markdownTable(
      ["Task", "Attempts", "Verdict", "Cost"],
      tasks.map(({ id, attempts, verdict, spend }) => [id, String(attempts), verdict, describeSpend(spend)]),
    ),
    section(
      `Checks on ${code(outcome.changeset?.slice(0, 12) ?? "no changeset")}`,
      checks.map(({ name, command, outcome }) => (
        `${name} (${code(command)}) ${outcome}`
      )),
    ),
    section(
      "Architecture",
      architecture
        ? [`Weighed: ${architecture.alternatives.join("; ")}`, `Chosen: ${architecture.recommendation}`].map(
          plain,
        )
        : [],
    ),
    section(
      "Bypasses",
      bypasses.map(({ detail, by, at }) => `${plain(detail)} (${plain(by)}, ${at.slice(0, 10)})`),
    ),
    section("Notes from review", outcome.review_notes.map(plain)),
    section("Notes from the security review", security?.notes.map(plain) ?? []),
    section("Self-reported by the agent, and not verified", outcome.self_reported.map(plain)),
  ];
  return printable(`${parts.filter(Boolean).join("\n\n")}\n`);
}

function section(title: string, items: string[]): string {
  return items.length > 0 ? `## ${title}\n\n${items.map((item) => `- ${item}`).join("\n")}` : "";
}

/** The page becomes a pull request's body, where a model's words must not be markup or ring anyone's bell. */
function plain(text: string): string {
  return oneLine(text, 400).replace(
    /(`[^`]+`)|[<[@#]/g,
    (mark, span?: string) => span ?? (/[@#]/.test(mark) ? `${mark}\u200B` : `\\${mark}`),
  );
}

function code(text: string): string {
  return text.includes("`") ? `\`\` ${oneLine(text, 200)} \`\`` : `\`${oneLine(text, 200)}\``;
}
