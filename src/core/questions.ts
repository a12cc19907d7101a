// The question that a parked feature asks, with its evidence and the command that moves it on.
import { describeTrip, type TaskSignal, type Trip } from "./breaker.ts";
import { allowanceOf, describeAllowance, describeSpend, proposeBudget, spendOf } from "./budget.ts";
import {
  type Architecture,
  chainFolder,
  describeProblem,
  DRAFTS,
  INTEGRATION,
  type Problem,
} from "./chain.ts";
import type { CheckResult, EntryOf, Park } from "./events.ts";
import { type Facts, isApproved, lapsedParts, plannedTasks, setupOf, signedChecks } from "./facts.ts";
import { failuresOf, hasWork, taskProgress } from "./progress.ts";
import { describeProof, proofFor } from "./proofs.ts";
import type { Refusal } from "./refusal.ts";
import { describeScope } from "./terms.ts";
import { formatNumber, oneLine, plural } from "./text.ts";
import { describeFinding, errorsOf } from "./verdict.ts";

const answer = ({ id }: Facts): string => `agent-harness answer ${id} "<your answer>"`;
const requeue = ({ id }: Facts): string => `agent-harness requeue ${id}`;

export function needsInterview(facts: Facts): Park {
  return {
    terminal: "incomplete",
    reasons: ["needs_discovery"],
    question: "What exactly should this feature do?",
    evidence: ["loop.headless is false, so the loop does not draft requirements"],
    next: `write ${chainFolder(facts.id)}${DRAFTS.interviewer}, then ${requeue(facts)}`,
  };
}

export function faultyDocument(facts: Facts, problems: Problem[]): Park {
  const folder = chainFolder(facts.id);
  const open = problems[0]?.rule === "R1" ? facts.chain.discovery?.openPoints[0] : undefined;
  // Once the interviewer has asked, the gaps in its draft are only noise beside the question.
  const shown = open?.asked ? problems.filter(({ rule }) => rule === "R1") : problems;
  const question = open?.asked
    ? open.text
    : open
    ? `What is the decision on "${oneLine(open.text, 300)}"?`
    : `${problems[0]?.file}: ${sentence(problems[0]?.message ?? "", 500)} How should this be put right?`;
  return {
    terminal: "escalated",
    reasons: [open ? "open_questions" : `invalid:${problems[0]?.file}`],
    question,
    evidence: shown.map((problem) => describeProblem(problem, folder)),
    next: open
      ? answer(facts)
      : `edit the file, then ${requeue(facts)}; or have it redrafted: ${answer(facts)}`,
  };
}

export function noUsableReply(facts: Facts, replies: EntryOf<"reply_refused">[]): Park {
  const { role, task, problems = [] } = replies.at(-1) ?? {};
  return {
    terminal: "incomplete",
    reasons: [`invalid_reply:${role}`],
    question: `The ${role} gave no usable reply${task ? ` for ${task}` : ""} in two tries. ` +
      `${sentence(problems[0] ?? "", 300)} Should it try again, or be told something first?`,
    evidence: [...new Set(replies.flatMap((reply) => reply.problems))],
    next: `${requeue(facts)}, or ${answer(facts)}`,
  };
}

export function noChecks(facts: Facts): Park {
  return {
    terminal: "incomplete",
    reasons: ["no_checks"],
    question: "Which command checks this project? Without one, nothing can show that the work is done.",
    evidence: [`No check is configured, and none was detected on ${facts.progress.base.ref}`],
    next: `add {"checks": {"test": "<command>"}} to harness.config.json, then ${requeue(facts)}`,
  };
}

export function needsSignOff({ id }: Facts, { alternatives, recommendation }: Architecture): Park {
  return {
    terminal: "needs_approval",
    reasons: ["architecture_sign_off"],
    question: `Do you sign off the architecture in ${chainFolder(id)}${DRAFTS.architect}?`,
    evidence: [
      ...alternatives.map((name) => `alternative: ${name}`),
      `recommended: ${oneLine(recommendation, 500)}`,
    ],
    next: `agent-harness approve ${id}, or agent-harness reject ${id} "<what to change>"`,
  };
}

export function needsConfirmation({ id, progress }: Facts): Park {
  const { verdicts } = taskProgress(progress, INTEGRATION);
  const notes = verdicts.slice(-2).flatMap(({ source, verdict }) =>
    verdict.findings.map((finding) => `${source} note: ${describeFinding(finding)}`)
  );
  const mended = verdicts.filter(({ source }) => source === "security").flatMap(({ verdict }) =>
    errorsOf(verdict).map((finding) => `security finding, since repaired: ${describeFinding(finding)}`)
  );
  return {
    terminal: "needs_confirmation",
    reasons: ["needs_confirmation"],
    question: "The change has passed its checks and its security review. May it be committed?",
    evidence: [
      `changeset ${progress.accepted.slice(0, 12)}; to read it: agent-harness confirm ${id} --diff`,
      ...progress.lastGreen?.results.map(({ name, outcome }) => `check ${name}: ${outcome}`) ?? [],
      ...mended,
      ...notes,
    ],
    next: `agent-harness confirm ${id}, or agent-harness confirm ${id} --refuse "<what to change>"`,
  };
}

export function needsApproval(facts: Facts): Park {
  const lapsed = lapsedParts(facts).join(", ");
  const { architecture } = facts.chain;
  const [tasks, setup] = [plannedTasks(facts), setupOf(facts)];
  return {
    terminal: "needs_approval",
    reasons: [lapsed ? "approval_lapsed" : "needs_approval"],
    question: lapsed
      ? `Do you approve the changes to: ${lapsed}? Finished tasks are kept.`
      : `Do you approve this plan of ${plural(tasks.length, "task")}, ` +
        `with a budget of ${formatNumber(proposeBudget(facts))} tokens?`,
    evidence: [
      ...architecture ? [`architecture: ${oneLine(architecture.recommendation, 300)}`] : [],
      ...tasks.map((task) => `task ${task.id}: ${describeScope(task)}`),
      ...signedChecks(facts).map((check) => `check ${check.name}: ${check.command}`),
      ...setup ? [`set-up: ${setup.command}`] : [],
      ...(facts.chain.discovery?.criteria ?? []).map(({ id }) =>
        `${id}: ${describeProof(proofFor(facts, id))}`
      ),
    ],
    next: `agent-harness approve ${facts.id}, or agent-harness reject ${facts.id} "<what to change>"`,
  };
}

export function redBase(facts: Facts, results: CheckResult[]): Park {
  const { ref, commit } = facts.progress.base;
  const names = results.filter((result) => !result.passed).map((result) => `"${result.name}"`).join(", ");
  return {
    terminal: "incomplete",
    reasons: ["red_base"],
    question: `Check ${names} already fails on the base (${ref} at ${commit.slice(0, 7)}). ` +
      "Will you fix that first, or is this feature meant to?",
    evidence: describeFailedChecks(results),
    // Work is tied to the base that it was done on, so a later fix would not reach it.
    next: `${hasWork(facts.progress) ? "" : `commit a fix to ${ref}, then ${requeue(facts)}; or `}${
      requeue(facts)
    } --red-base`,
  };
}

export function setupFailed(facts: Facts, evidence: string): Park {
  return {
    terminal: "incomplete",
    reasons: ["setup_failed"],
    question:
      "The workspace set-up fails on the base commit, so no task is at fault. What does a fresh checkout need?",
    evidence: [evidence],
    next: `set workspace.setup or workspace.copy in harness.config.json, then ${requeue(facts)}`,
  };
}

export function haltedByScript(facts: Facts, { name, outcome, output }: CheckResult): Park {
  return {
    terminal: "incomplete",
    reasons: [`script:${name}`],
    question: `The blocking script ${name} ${outcome}. Is what it objects to put right?`,
    evidence: output ? [output] : [],
    next: `mend the cause or the script, then ${requeue(facts)}`,
  };
}

export function predecessorGone(facts: Facts, other: string): Park {
  return {
    terminal: "incomplete",
    reasons: ["after_abandoned"],
    question: `This feature was to start from ${other}, which left no commit. Is it still wanted?`,
    evidence: [`Queued with --after ${other}`],
    next: `agent-harness abandon ${facts.id}, and queue it again without --after if so`,
  };
}

export function majorDependencies(facts: Facts, changes: string[]): Park {
  return {
    terminal: "escalated",
    reasons: ["major_dependency"],
    question: `This feature makes a major dependency change: ${
      oneLine(changes.join(", "), 300)
    }. Do you accept it?`,
    evidence: changes,
    next: `if so, agent-harness version ack-deps ${facts.id}; if not, send a developer: ${answer(facts)}`,
  };
}

export function commitRefused(facts: Facts, output: string): Park {
  return {
    terminal: "escalated",
    reasons: ["commit_hook"],
    question:
      "The repository's own commit hook refused the reviewed change. Is the hook at fault, or the change?",
    evidence: [output],
    next: `mend the hook, then ${requeue(facts)}; or send a developer: ${answer(facts)}`,
  };
}

export function neverSettles(facts: Facts, files: string[]): Park {
  return {
    terminal: "incomplete",
    reasons: ["commit_hook_rewrites"],
    question: "The repository's commit hook rewrites files every time it runs, so no reviewed tree gets " +
      "committed. Can it leave files alone once they are in order?",
    evidence: files.map((file) => `rewritten again: ${file}`),
    next: `mend the hook, then ${requeue(facts)}`,
  };
}

export function refusedByGate({ rule, evidence, next }: Refusal): Park {
  const question = `${evidence}. How should it get past gate ${rule}?`;
  return { terminal: "escalated", reasons: [`gate:${rule}`], question, evidence: [evidence], next };
}

export function breakerTripped(facts: Facts, first: Trip, trips: Trip[]): Park {
  const { request } = facts.progress;
  if (request?.task) return { reasons: trips.map(describeTrip), ...widerFootprint(facts, request) };
  const asked = "task" in first
    ? taskEscalated(facts, first.signal, first.task)
    : first.signal === "burndown"
    ? budgetSpent(facts)
    : first.signal === "unreviewed_commit"
    ? unreviewedCommit(facts, first.detail)
    : footprintLeft(facts);
  return { terminal: "escalated", reasons: trips.map(describeTrip), ...asked };
}

export function describeFailedChecks(results: CheckResult[]): string[] {
  return results.filter((result) => !result.passed)
    .map(({ name, command, outcome, output }) =>
      `Check "${name}" (${command}) ${outcome}\n${output}`.trimEnd()
    );
}

function sentence(text: string, limit: number): string {
  return oneLine(text, limit).replace(/[^.?!…]$/u, "$&.");
}

type Asked = Pick<Park, "question" | "evidence" | "next">;

function taskEscalated(facts: Facts, signal: TaskSignal, task: string): Asked {
  const failures = failuresOf(facts.progress, task);
  const last = failures.at(-1);
  const finding = last && (errorsOf(last.verdict)[0] ?? last.verdict.findings[0]);
  const point = sentence(finding ? describeFinding(finding) : "No detail was given", 500);
  const subject = task === INTEGRATION ? "The whole change" : `Task ${task}`;
  const denied = [...new Set(failures.flatMap((failure) => failure.denied))];
  const questions: Record<TaskSignal, string> = {
    denied_command: `${subject} failed after it was denied \`${oneLine(last?.denied.at(-1) ?? "", 200)}\`. ` +
      "May it run that command?",
    repeat_finding: `${subject} got the same finding twice: ${point} How should it be resolved?`,
    zero_retry_class: `${subject} needs your decision (${last?.verdict.failure_class}): ${point}`,
    retry_cap: `${subject} failed ${plural(failures.length, "time")}, last with: ${point} ` +
      "What should it do differently?",
  };
  const evidence = [
    ...failures.flatMap(({ attempt, source, verdict }) =>
      verdict.findings.map((each) => `attempt ${attempt}, ${source}: ${describeFinding(each)}`)
    ),
    ...denied.map((command) => `denied: ${command}`),
    ...last?.source === "checks"
      ? describeFailedChecks(taskProgress(facts.progress, task).checked?.results ?? [])
      : [],
  ];
  const allow = `add it to roles.developer.allow in harness.config.json, then ${requeue(facts)}; or `;
  return {
    question: questions[signal],
    evidence,
    next: (signal === "denied_command" ? allow : "") + answer(facts),
  };
}

function widerFootprint(
  facts: Facts,
  { reason, loosens }: EntryOf<"amendment_requested">,
): Omit<Park, "reasons"> {
  return {
    terminal: "needs_approval",
    question: `${sentence(reason, 400)} May it?`,
    evidence: loosens.map((change) => `Approving ${change}`),
    next: `if so, agent-harness approve ${facts.id}; if not, ${answer(facts)}`,
  };
}

/** An amendment that no task is stopped for, so that it parks nothing. */
export function needsAmendment({ id }: Facts, { by, reason, loosens }: EntryOf<"amendment_requested">): Park {
  return {
    terminal: "needs_approval",
    reasons: ["amendment"],
    question: `${by} asks to amend the plan: ${sentence(reason, 400)} Do you approve?`,
    evidence: loosens.map((change) => `Approving ${change}`),
    next: `agent-harness approve ${id}, or agent-harness reject ${id} "<why not>"`,
  };
}

function footprintLeft(facts: Facts): Asked {
  const strays = facts.progress.strays.slice(-facts.progress.sinceResume.strays);
  const task = strays.at(-1)?.task;
  const files = [...new Set(strays.filter((stray) => stray.task === task).map((stray) => stray.file))];
  return {
    question: `Task ${task} wrote outside its footprint. May it change ${oneLine(files.join(", "), 300)}?`,
    evidence: strays.slice(0, 50).map((stray) => `${stray.task} wrote ${stray.file}`),
    next: `if so, add the paths to its footprint in ${chainFolder(facts.id)}${DRAFTS.planner}, then ` +
      `agent-harness approve ${facts.id}; if not, ${answer(facts)}`,
  };
}

function unreviewedCommit(facts: Facts, commit: string): Asked {
  const base = facts.progress.base.commit.slice(0, 7);
  return {
    question:
      `Commit ${commit} reached the feature's branch unreviewed. May it be taken back, with its files kept?`,
    evidence: [`The branch has to stay at ${base} until the whole change is reviewed`],
    next: `git reset --soft ${base}, then ${requeue(facts)}`,
  };
}

function budgetSpent(facts: Facts): Asked {
  const allowance = allowanceOf(facts);
  const cost = allowance.cost_usd === null ? "" : " --max-cost <USD>";
  return {
    question: `The budget of ${describeAllowance(allowance)} is spent. May the feature spend more?`,
    evidence: [`Spent so far: ${describeSpend(spendOf(facts.progress))}`],
    next: isApproved(facts)
      ? `agent-harness approve ${facts.id} --budget ${proposeBudget(facts)}${cost}`
      : `raise budgets.feature_ceiling in harness.config.json, then ${requeue(facts)}`,
  };
}
