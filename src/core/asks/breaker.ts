// What a person is asked once the breaker has tripped.
import { describeTrip, type TaskSignal, type Trip } from "../breaker.ts";
import { allowanceOf, describeAllowance, describeSpend, proposeBudget, spendOf } from "../budget.ts";
import { chainFolder, DRAFTS, INTEGRATION } from "../chain.ts";
import { describeFailedChecks } from "../check_results.ts";
import type { EntryOf } from "../events.ts";
import { type Facts, isApproved } from "../facts.ts";
import { failuresOf, type Progress, taskProgress } from "../progress.ts";
import { oneLine, plural, sentence, shellWord } from "../text.ts";
import { describeFinding, errorsOf, type Finding } from "../verdict.ts";
import { ANSWER, APPROVE, type Ask, ask, type Asked, REJECT, REQUEUE } from "./ask.ts";

export function breakerTripped(facts: Facts, first: Trip, trips: Trip[]): Ask {
  const { request } = facts.progress;
  if (request?.task) return ask(facts, "amendment", trips.map(describeTrip), widerFootprint(request));
  const asked = "task" in first
    ? taskEscalated(facts, first.signal, first.task)
    : first.signal === "burndown"
    ? budgetSpent(facts)
    : first.signal === "unreviewed_commit"
    ? unreviewedCommit(facts, first.detail)
    : footprintLeft(facts);
  return ask(facts, first.signal === "burndown" ? "budget" : "failure", trips.map(describeTrip), asked);
}

/** The findings that a person may dismiss: a reviewer's, and a guard's. A failed check or proof is no matter of opinion. */
export function openFindings({ tasks }: Progress): { name: string; task: string; finding: Finding }[] {
  const open = [...tasks].flatMap(([task, { failure, verdicts }]) => {
    // An unchanged attempt is given its last review again.
    const source = failure?.verdict.repeat_finding
      ? verdicts.findLast(({ source }) => source !== "developer")?.source
      : failure?.source;
    if (!failure || !["review", "security", "guard"].includes(source ?? "")) return [];
    return failure.verdict.findings.filter(({ severity }) =>
      severity === "error" || errorsOf(failure.verdict).length === 0
    )
      .map((finding) => ({ task, finding }));
  });
  return open.map((each, index) => {
    const isUnique = open.filter(({ finding }) => finding.id === each.finding.id).length === 1;
    return { ...each, name: isUnique ? each.finding.id : `${each.task}-${index + 1}` };
  });
}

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
    ...openFindings(facts.progress).filter((each) => each.task === task).map(({ name, finding }) =>
      `to overrule "${oneLine(finding.detail, 50)}": agent-harness answer ${facts.id} --dismiss ${
        shellWord(name)
      }`
    ),
    ...last?.source === "checks"
      ? describeFailedChecks(taskProgress(facts.progress, task).checked?.results ?? [])
      : [],
  ];
  const allow = { ...REQUEUE, after: "add it to roles.developer.allow in harness.config.json" };
  return {
    question: questions[signal],
    evidence,
    actions: signal === "denied_command" ? [allow, ANSWER] : [ANSWER],
  };
}

function widerFootprint(
  { reason, loosens }: EntryOf<"amendment_requested">,
): Asked {
  return {
    question: `${sentence(reason, 400)} May it?`,
    evidence: loosens.map((change) => `Approving ${change}`),
    actions: [APPROVE, REJECT, ANSWER],
  };
}

function footprintLeft(facts: Facts): Asked {
  const strays = facts.progress.strays.slice(-facts.progress.sinceResume.strays);
  const task = strays.at(-1)?.task;
  const files = [...new Set(strays.filter((stray) => stray.task === task).map((stray) => stray.file))];
  return {
    question: `Task ${task} wrote outside its footprint. May it change ${oneLine(files.join(", "), 300)}?`,
    evidence: strays.slice(0, 50).map((stray) => `${stray.task} wrote ${stray.file}`),
    actions: [{
      ...APPROVE,
      after: `add the paths to its footprint in ${chainFolder(facts.id)}${DRAFTS.planner}`,
    }, ANSWER],
  };
}

function unreviewedCommit(facts: Facts, commit: string): Asked {
  const base = facts.progress.base.commit.slice(0, 7);
  return {
    question:
      `Commit ${commit} reached the feature's branch unreviewed. May it be taken back, with its files kept?`,
    evidence: [`The branch has to stay at ${base} until the whole change is reviewed`],
    actions: [{ ...REQUEUE, after: `git reset --soft ${base}` }],
  };
}

function budgetSpent(facts: Facts): Asked {
  const allowance = allowanceOf(facts);

  return {
    question: `The budget of ${describeAllowance(allowance)} is spent. May the feature spend more?`,
    evidence: [`Spent so far: ${describeSpend(spendOf(facts.progress))}`],
    actions: isApproved(facts)
      ? [{ ...APPROVE, budget: proposeBudget(facts), max_cost: allowance.cost_usd !== null }]
      : [{ ...REQUEUE, after: "raise budgets.feature_ceiling in harness.config.json" }],
  };
}
