// Features as plain text.
import type { Ask } from "../../core/asks/ask.ts";
import { describeBudget, describeSpend } from "../../core/budget.ts";
import { chainFolder, INTEGRATION } from "../../core/chain.ts";
import { titleOf } from "../../core/commit_message.ts";
import { describeGrade } from "../../core/grades.ts";
import { oneLine, plural } from "../../core/text.ts";
import type { Revision } from "../../engine/decisions/revise.ts";
import type { FeatureStatus } from "../../engine/status.ts";
import { table } from "../../exec/system/output.ts";

export const NO_FEATURES = 'No features yet. Add one: agent-harness queue add "<request>"';
export const PAUSED = "The queue is paused. To go on: agent-harness queue resume";
export const NO_CHECKS = "This project has no check that can be detected, so the feature will park. " +
  'Add {"checks": {"test": "<command>"}} to harness.config.json';

export function featureTable(features: FeatureStatus[]): string {
  const rows = features.map(({ id, status, stage, tasks, spend, worker, landed }) => {
    const progress = describeProgress(tasks) ?? "-";
    return [id, status, landed ? "landed" : stage, progress, describeSpend(spend), worker?.name ?? ""];
  });
  const workers = features.some(({ worker }) => worker) ? "WORKER" : "";
  return table([["FEATURE", "STATUS", "STAGE", "TASKS", "SPENT", workers], ...rows]);
}

/** As in 2/3, once there is a plan. */
export function describeProgress(tasks: FeatureStatus["tasks"]): string | undefined {
  const planned = tasks.filter(({ id }) => id !== INTEGRATION);
  return planned[0] && `${planned.filter(({ status }) => status === "done").length}/${planned.length}`;
}

export function featureDetail(feature: FeatureStatus, difference: string): string {
  const { id, base, tasks, commit, question, worker } = feature;
  const closed = feature.status === "done" || feature.status === "abandoned";
  const standing = closed ? feature.status : `${feature.status}, at stage ${feature.stage}`;
  const facts = [
    ["Status", feature.landed ? `done, and landed on ${feature.landed}` : standing],
    ...worker ? [["Worker", worker.name]] : [],
    ["Base", `${base.ref} at ${base.commit.slice(0, 7)}`],
    commit ? ["Commit", `${commit.slice(0, 7)} on ${feature.branch}`] : ["Files", chainFolder(id)],
    ["Spent", describeSpend(feature.spend)],
    ...closed ? [] : [[feature.approved ? "Budget" : "Limit", describeBudget(feature.budget, feature.spend)]],
    ...feature.health === "tripped" ? [["Stopped by", feature.health_reasons.join(", ")]] : [],
    ...feature.warnings.map((warning) => ["Warning", warning]),
    ...feature.hold_up ? [["Held up", feature.hold_up]] : [],
  ];
  const taskRows = tasks.map((
    task,
  ) => [task.id, task.status, task.attempts ? plural(task.attempts, "attempt") : ""]);
  return paragraphs([
    `${id}: ${oneLine(titleOf(feature.description))}\n${table(facts, "  ")}`,
    feature.criteria.length > 0 &&
    `Criteria\n${
      feature.criteria.map((each) =>
        `  ${each.id}: ${oneLine(each.text, 200)}\n    ${describeGrade(each).slice(each.id.length + 1)}`
      ).join("\n")
    }`,
    tasks.length > 0 && `Tasks\n${table(taskRows, "  ")}`,
    !!worker?.output.length &&
    `Recent output\n${indent(worker.output.map((line) => oneLine(line)).join("\n"))}`,
    difference && `Changed since it was approved\n${indent(difference)}`,
    question && describeQuestion(question),
    feature.next && `Next: ${feature.next}`,
  ]);
}

/** What became of a feature, and what to do about it. */
export function featureOutcome(
  { id, status, stage, branch, spend, question, hold_up, next, pull_request, landed, criteria }:
    FeatureStatus,
): string {
  const state = landed
    ? `landed on ${landed}`
    : stage === "committed"
    ? `committed to ${branch}${pull_request ? `, with pull request ${pull_request}` : ""}`
    : status === "pending"
    ? `pending, at stage ${stage}`
    : status;
  return [
    `${id}: ${state}`,
    ...status === "parked" && question
      ? [`  ${question.question}`, `  Evidence: agent-harness status ${id}`]
      : [],
    ...criteria.map((each) => `  ${describeGrade(each)}`),
    ...hold_up ? [`  ${hold_up}`] : [],
    ...spend.calls + spend.tokens > 0 ? [`  Spent: ${describeSpend(spend)}`] : [],
    ...next ? [`  Next: ${next}`] : [],
  ].join("\n");
}

export function describeRevision(id: string, { how, feature }: Revision): string {
  return {
    "noted": `Noted. The agents of ${id} get your note, and keep any work so far`,
    "sent back": `Sent ${id} back with your note`,
    "reopened": `Reopened ${id}. A developer gets your note, and the evidence is made again`,
    "follow-up": `${id} has landed, so ${feature} is queued to follow it`,
  }[how];
}

export function describePruning(ids: string[]): string {
  return `Pruned ${plural(ids.length, "closed feature")}. Their history and branches are kept`;
}

export function paragraphs(parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join("\n\n");
}

function describeQuestion({ question, evidence }: Ask): string {
  return paragraphs([
    `Question\n${indent(question)}`,
    evidence.length > 0 && `Evidence\n${evidence.map((item) => indent(item)).join("\n")}`,
  ]);
}

function indent(text: string): string {
  return text.replace(/^(?=.)/gm, "  ");
}
