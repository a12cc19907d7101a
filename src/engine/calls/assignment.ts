// Readies the files for an agent's step, and says what the agent is to be told.
import { join } from "node:path";
import type { AgentName } from "../../agents/prompts.ts";
import { type Drafter, INTEGRATION } from "../../core/chain.ts";
import { fenced } from "../../core/documents/markdown.ts";
import type { Facts } from "../../core/facts.ts";
import { refusalsOf, taskProgress } from "../../core/progress.ts";
import type { AgentStep } from "../../core/stages/stage.ts";
import { readText } from "../../exec/system/files.ts";
import { orientation } from "../code_graph.ts";
import type { Feature } from "../feature/feature.ts";
import { runnerOf } from "../feature/project.ts";
import { withWork } from "../workspaces/trees.ts";
import type { Workspace } from "../workspaces/workspace.ts";
import {
  developerBrief,
  disputesBrief,
  drafterBrief,
  list,
  MAY_RUN_CODE,
  render,
  repairBrief,
  reviewerBrief,
  type Section,
  securityBrief,
  testerBrief,
} from "./brief.ts";
import { skillsFor } from "./skills.ts";
import { specialistFor } from "./slice.ts";

export interface Assignment {
  step: AgentStep;
  agent: AgentName;
  attempt: number;
  prompt: string;
  /** The project skills in it, if there are any. */
  skills?: string[];
  /** The feature's accepted tree when the step began, and the tree that the agent was shown. */
  from: string;
  shown: string;
}

const DRAFTERS: Record<Drafter, AgentName> = {
  interviewer: "interviewer",
  researcher: "context-researcher",
  architect: "architect",
  planner: "planner",
};

/** Past this many characters, a reviewer is given the names of the remaining files and reads them itself. */
const INLINE_DIFF_LIMIT = 60_000;
const INLINE_TEST_LIMIT = 20_000;
const LISTED_FILES_LIMIT = 300;

export async function assign(
  feature: Feature,
  step: AgentStep,
  workspace: Workspace,
  { isInClone = false } = {},
): Promise<Assignment> {
  const facts = feature.facts();
  const from = facts.progress.accepted;
  const shown = await workspace.show(await treeFor(feature, facts, step, from));
  const refusal = refusalsOf(facts.progress, step.role, step.task).at(-1);
  const repair = refusal ? repairBrief(refusal.problems, readText(refusedReplyPath(feature, step))) : [];
  const mayRun = isInClone && step.kind === "review" &&
    (await runnerOf(feature.project).confinement()).confined;
  const brief = [...mayRun ? [MAY_RUN_CODE] : [], ...await briefFor(feature, facts, step, shown, isInClone)];
  const { names, section } = await skillsFor(
    feature,
    step.role,
    render(feature.id, step.task, [...brief, ...repair]),
  );
  const prompt = render(feature.id, step.task, [...brief, ...repair], section);
  const skills = names.length > 0 ? names : undefined;
  return { step, agent: agentFor(facts, step), attempt: attemptOf(facts, step), prompt, skills, from, shown };
}

export function agentFor(facts: Facts, step: AgentStep): AgentName {
  if (step.kind === "draft") return DRAFTERS[step.role];
  if (step.kind === "test") return "tester";
  if (step.kind === "implement") return specialistFor(facts, step.task);
  return step.role === "security" ? "security-reviewer" : "reviewer";
}

/** Where a refused reply waits for the request to repair it. It is raw output, so it stays out of the chain. */
export function refusedReplyPath({ dir }: Feature, { role, task = "" }: AgentStep): string {
  return join(dir, "refused", `${role}-${task}.txt`);
}

function attemptOf({ progress }: Facts, { role, task }: AgentStep): number {
  // The security review is a second verdict on the attempt that the reviewer has passed.
  if (task !== undefined) return taskProgress(progress, task).attempts + (role === "security" ? 0 : 1);
  const earlier = [...progress.calls.values()].filter(({ started, ended }) =>
    started.role === role && (ended?.outcome === "replied" || ended?.outcome === "failed")
  );
  return earlier.length + 1;
}

async function treeFor(feature: Feature, facts: Facts, step: AgentStep, accepted: string): Promise<string> {
  const { base, tester } = facts.progress;
  if (step.kind === "test") return await feature.snapshots.overlay(base.tree, tester.written?.files ?? []);
  if (step.kind === "implement") return await withWork(feature, facts, step.task, accepted);
  return (step.task && taskProgress(facts.progress, step.task).checked?.changeset) || accepted;
}

async function briefFor(
  feature: Feature,
  facts: Facts,
  step: AgentStep,
  shown: string,
  isInClone: boolean,
): Promise<Section[]> {
  if (step.kind === "draft") {
    return [
      ...drafterBrief(facts, step.role),
      ...step.role === "interviewer" ? [] : await orientation(feature, facts, step.role),
    ];
  }
  if (step.kind === "test") return testerBrief(facts, isInClone);
  if (step.kind === "implement") return developerBrief(facts, step.task);
  const { work, reopened } = taskProgress(facts.progress, step.task);
  const [from, to] = work && step.task !== INTEGRATION && !reopened
    ? [work.from, work.tree]
    : [facts.progress.base.tree, shown];
  const change = describeChange(await feature.snapshots.patch(from, to));
  return step.role === "security"
    ? securityBrief(facts, change)
    : reviewerBrief(facts, step.task, [...change, ...await disputed(feature, facts, step.task)]);
}

/** A test of the tester's that fails is not in the tree, so the reviewer is given its text. */
async function disputed({ snapshots }: Feature, { progress }: Facts, task: string): Promise<Section[]> {
  const disputes = taskProgress(progress, task).checked?.disputes ?? [];
  const files = progress.tester.written?.files.filter(({ path }) =>
    disputes.some(({ kind, files }) => kind === "tester" && files.includes(path))
  );
  const texts = await Promise.all(
    (files ?? []).map(async ({ path, object }) =>
      fenced((await snapshots.git(["cat-file", "blob", object])).slice(0, INLINE_TEST_LIMIT), path)
    ),
  );
  return disputesBrief(disputes, texts);
}

/** Small files first, so that one lockfile does not crowd out the code. */
function describeChange(patch: string): Section[] {
  const files = patch.split(/^(?=diff --git )/m);
  let room = INLINE_DIFF_LIMIT;
  const inlined = new Set(
    files.toSorted((a, b) => a.length - b.length).filter((file) => (room -= file.length) >= 0),
  );
  const others = files.filter((file) => !inlined.has(file)).map((file) =>
    /^diff --git .* "?b\/(.*)/.exec(file)?.[1] ?? ""
  );
  return [
    ["The change", fenced(files.filter((file) => inlined.has(file)).join(""), "diff")],
    ["Also changed, and too long to show: read these", list(others.slice(0, LISTED_FILES_LIMIT))],
  ];
}
