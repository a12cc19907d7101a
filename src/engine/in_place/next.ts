// Runs a feature in place as far as it goes without an agent, and says what its orchestrator is to do then.
import { type AgentName, instructionsFor } from "../../agents/prompts.ts";
import type { Ask } from "../../core/asks/ask.ts";
import { promptTooLong } from "../../core/asks/hold_ups.ts";
import { branchOf } from "../../core/chain.ts";
import { HarnessError } from "../../core/error.ts";
import type { Entry } from "../../core/events.ts";
import { commandsOf, type Facts, plannedTasks } from "../../core/facts.ts";
import { commitGate, dispatchGate } from "../../core/gates.ts";
import { hint, RUN } from "../../core/hint.ts";
import { type Next, nextSteps } from "../../core/next_step.ts";
import { commitOf, hasWork, taskProgress } from "../../core/progress.ts";
import { HOST, type Role } from "../../core/roles.ts";
import { type AgentStep, isAgentStep, type Step } from "../../core/stages/stage.ts";
import { describeScope } from "../../core/terms.ts";
import { oneLine } from "../../core/text.ts";
import { waveOf } from "../../core/waves.ts";
import { agentFor, type Assignment } from "../calls/assignment.ts";
import { soloSkills } from "../calls/skills.ts";
import { hasFlag, removeBinding, runningCalls } from "../feature/binding.ts";
import type { Feature } from "../feature/feature.ts";
import type { Project } from "../feature/project.ts";
import { park } from "../park.ts";
import { perform } from "../perform.ts";
import { ClonePool } from "../workspaces/pool.ts";
import { Active, leaseOf, noneActive } from "./active.ts";
import { followBranch } from "./branch.ts";
import { assignmentOf, endCall, type Ending, judgeWave, prepareCall, startCall } from "./calls.ts";
import { absorbDrift, assertNoClash, assertNoneMissing } from "./drift.ts";
import type { ProviderSteps } from "./provider_steps.ts";
import { type CompleteOptions, completeSolo, soloCall } from "./solo.ts";
import { lacksTester, skipTester } from "./tester.ts";

export interface Job {
  role: Role;
  task: string | null;
  agent: AgentName;
  /** For a host with no hooks. One with hooks is handed these as it dispatches. */
  instructions?: string;
  prompt?: string;
}

export type Directions =
  & { feature: string; stage: Next["stage"] }
  & (
    /** `work` is for a host with no hooks, which hands each reply to `submitReply`. */
    | { action: "dispatch" | "work" | "wait"; jobs: Job[] }
    | { action: "ask"; question: Ask }
    /** A quick task, which the orchestrator does itself. */
    | { action: "edit"; scope: string; checks: string[]; skills?: string }
    | { action: "complete" }
    | { action: "done"; branch: string; commit: string | null }
  );

export interface Asker {
  /** The client session that asks, if that client has hooks. */
  session?: string;
  signal: AbortSignal;
  onEntry?(entry: Entry, facts: Facts): void;
  /** Hears of each step that the harness itself is about to run. */
  onStep?(step: Step): void;
  /** Set if providers do the reviews and tests that the config gives them. */
  providers?: ProviderSteps;
}

export async function next(project: Project, asker: Asker): Promise<Directions> {
  const { active: found, closed } = await Active.open(project);
  if (closed) return doneWith(closed.facts());
  if (!found) throw noneActive();
  using active = found;
  admit(active, asker);
  const { feature } = active;
  if (active.binding.solo) return await edit(active);
  while (runningCalls(active.binding).length === 0) {
    const wave = await dueWave(active);
    const [first] = wave;
    if (!first) return finish(active);
    if (first.kind === "commit") return { ...placeOf(feature), action: "complete" };
    if (isAgentStep(first)) {
      const { providers, signal } = asker;
      if (providers?.takes(first)) await active.unlocked(() => providers.run(feature, first, signal));
      else if (first.kind === "test" && lacksTester(active.binding)) await skipTester(feature);
      else if (await offer(active, wave.filter(isAgentStep))) break;
      continue;
    }
    await run(active, wave, asker);
    if (first.kind === "park") return { ...placeOf(feature), action: "ask", question: first.park };
  }
  return jobsOf(active);
}

/** Commits the reviewed change. If a commit hook refuses or rewrites it, the directions say what follows. */
export async function complete(
  project: Project,
  asker: Omit<Asker, "session">,
  options: CompleteOptions = {},
): Promise<Directions> {
  const { active: found, closed } = await Active.open(project);
  if (closed) return doneWith(closed.facts());
  if (!found) throw noneActive();
  {
    using active = found;
    const { feature } = active;
    feature.onEntry = asker.onEntry;
    if (active.binding.solo) {
      await completeSolo(active, options, asker.signal);
      return finish(active);
    }
    const due = (): Promise<Step[]> => dueWave(active, { committing: true });
    let wave = runningCalls(active.binding).length === 0 ? await due() : [];
    for (; wave[0]?.kind === "scripts"; wave = await due()) await run(active, wave, asker);
    const [step] = wave;
    if (step?.kind !== "commit") {
      const facts = feature.facts();
      const evidence = commitGate(facts, facts.progress.accepted)?.evidence ??
        "The feature waits for a person";
      await feature.record({
        type: "gated",
        decision: "refused",
        rule: "commit",
        evidence,
        tool: "complete",
      });
      throw new HarnessError("refusal", `[commit] ${evidence}`, { hint: RUN.next });
    }
    await run(active, wave, asker);
    if (feature.facts().progress.closed) return finish(active);
  }
  return await next(project, asker);
}

/** Hands in the end of a call that a host with no hooks made. `task` may be left out if one call is open. */
export async function submitReply(project: Project, task: string | undefined, ending: Ending): Promise<Job> {
  using active = await Active.require(project);
  if (active.binding.session) {
    const message =
      "[verdict] A reply counts only from the subagent that was dispatched for it, and its hook hands it in";
    throw new HarnessError("refusal", message, { hint: RUN.next });
  }
  const open = runningCalls(active.binding);
  const [call, ...others] = open.filter(({ step }) =>
    task === undefined || (step.task ?? step.role) === task
  );
  if (!call || others.length > 0) {
    const names = open.map(({ step }) => step.task ?? step.role).join(", ");
    throw names
      ? new HarnessError("usage", `Replies are awaited for: ${names}`, {
        hint: { command: "Name one with --task", tool: "Name one with task" },
      })
      : new HarnessError("refusal", "No reply is awaited", { hint: RUN.next });
  }
  const { agent } = assignmentOf(active, call);
  await endCall(active, call.call, ending);
  return { role: call.step.role, task: call.task ?? null, agent };
}

/** The client can drop its hooks without a word, and would then run the feature with no gate at all. */
function admit(active: Active, { session, onEntry }: Asker): void {
  const { feature, binding } = active;
  feature.onEntry = onEntry;
  // A hook has nobody to tell, so what it warned of is said here.
  for (const entry of feature.entries().slice(binding.told)) {
    if (entry.type === "warned") onEntry?.(entry, feature.facts());
  }
  active.update({ nudge: feature.project.config.retrieval_nudge, told: feature.entries().length });
  if (session === undefined) return;
  if (!hasFlag(binding, "heard", session)) {
    throw new HarnessError(
      "refusal",
      "No hook has been heard from in this session, so nothing would be gated",
      {
        hint:
          hint`Run ${RUN.next} once more, as a command of its own. If this repeats, stop and tell the user: ` +
          `Claude Code loads no hooks when it starts in a subfolder, so start it in ${binding.root}; ` +
          "for other causes, run agent-harness doctor",
      },
    );
  }
  if (session === binding.session) return;
  if (runningCalls(binding).length > 0) {
    throw new HarnessError("refusal", `Another session has agents at work on ${feature.id}`, {
      hint: hint`If that session has ended, take over: ${RUN.use(feature.id)}`,
    });
  }
  active.update({ session });
}

/** Brings the journal up to date with the checkout, and returns the steps that are due. */
async function dueWave(active: Active, { committing = false } = {}): Promise<Step[]> {
  const { feature } = active;
  await (await leaseOf(feature))[Symbol.asyncDispose]();
  active.update({ offered: [] });
  await followBranch(feature, active.binding.root);
  await judgeWave(active);
  if (feature.facts().progress.closed) return [];
  const checkout = await active.checkout();
  const drift = await absorbDrift(checkout);
  assertNoneMissing(feature, drift);
  const { changeset, newlyHeld } = drift;
  const facts = feature.facts();
  if (newlyHeld.length > 0 && hasWork(facts.progress)) {
    const message = `Changed outside the plan, and so left out of the commit: ${
      oneLine(newlyHeld.join(", "), 300)
    }`;
    await feature.record({ type: "warned", message });
    if (committing) {
      throw new HarnessError("refusal", `[commit] ${message}`, {
        hint: "If that is right, run this command again",
      });
    }
  }
  // A review rests on checks of the very files that the reviewer will read.
  const wave = waveOf(
    nextSteps(facts).steps.map((step): Step =>
      step.kind === "review" && step.role === "reviewer" &&
        taskProgress(facts.progress, step.task).checked?.changeset !== changeset
        ? { kind: "check", task: step.task }
        : step
    ),
  );
  if (wave[0]?.kind === "implement") assertNoClash(facts, checkout.held);
  return wave;
}

async function run(active: Active, wave: Step[], { signal, onStep }: Asker): Promise<void> {
  const checkout = await active.checkout();
  using clones = new ClonePool();
  await active.unlocked(async () => {
    for (const step of wave) {
      onStep?.(step);
      if (!isAgentStep(step)) {
        await perform(active.feature, step, { clones, checkout, signal });
      }
    }
  });
}

/** False if a gate has parked the feature instead. */
async function offer(active: Active, steps: AgentStep[]): Promise<boolean> {
  const { feature } = active;
  const assignments: Assignment[] = [];
  for (const step of steps) {
    const assignment = await prepareCall(active, step);
    const refusal = step.kind === "implement" && dispatchGate(feature.facts(), step.task, assignment.prompt);
    if (refusal) {
      await park(feature, promptTooLong(feature.facts(), refusal));
      return false;
    }
    assignments.push(assignment);
  }
  if (active.binding.session) active.update({ offered: steps });
  else for (const assignment of assignments) await startCall(active, assignment, { provider: HOST });
  return true;
}

function jobsOf(active: Active): Directions {
  const { feature, binding, binding: { session, offered } } = active;
  const facts = feature.facts();
  const job = (step: AgentStep): Job => ({
    role: step.role,
    task: step.task ?? null,
    agent: agentFor(facts, step),
  });
  if (offered.length > 0) return { ...placeOf(feature), action: "dispatch", jobs: offered.map(job) };
  const jobs = runningCalls(binding).map((call) => {
    const { agent, prompt } = assignmentOf(active, call);
    return { ...job(call.step), ...!session && { instructions: instructionsFor(agent), prompt } };
  });
  return { ...placeOf(feature), action: session ? "wait" : "work", jobs };
}

async function edit(active: Active): Promise<Directions> {
  const facts = active.feature.facts();
  active.update({ solo: soloCall(facts) });
  const scope = plannedTasks(facts).map(describeScope).join("; ");
  const skills = await soloSkills(active.feature);
  return {
    feature: facts.id,
    stage: "tasks",
    action: "edit",
    scope,
    checks: commandsOf(facts),
    ...skills && { skills },
  };
}

function finish({ feature, binding }: Active): Directions {
  removeBinding(binding);
  return doneWith(feature.facts());
}

export function doneWith(facts: Facts): Directions {
  const { id, progress } = facts;
  const branch = branchOf(id, progress.opened.branch);
  return { feature: id, stage: nextSteps(facts).stage, action: "done", branch, commit: commitOf(progress) };
}

function placeOf(feature: Feature): Pick<Directions, "feature" | "stage"> {
  return { feature: feature.id, stage: nextSteps(feature.facts()).stage };
}
