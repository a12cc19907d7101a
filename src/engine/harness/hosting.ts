// Operations for a caller that is a feature's every agent, and works in the user's checkout.
import type { AgentName } from "../../agents/prompts.ts";
import { HarnessError } from "../../core/error.ts";
import type { EventOf } from "../../core/events.ts";
import { nextSteps } from "../../core/next_step.ts";
import type { Role } from "../../core/roles.ts";
import { isAgentStep } from "../../core/stages/stage.ts";
import { narrate } from "../../views/narration.ts";
import { skillsFor } from "../calls/skills.ts";
import { readFacts } from "../catalog.ts";
import { graphOfBase, matchesIn } from "../code_graph.ts";
import { type Binding, runningCalls } from "../feature/binding.ts";
import type { Feature } from "../feature/feature.ts";
import { type Project, runnerOf } from "../feature/project.ts";
import { Active, bindingIn, featureInPlace, noneActive } from "../in_place/active.ts";
import { isSameStep, prepareCall } from "../in_place/calls.ts";
import { type Asker, submitReply } from "../in_place/next.ts";
import { describeStep } from "../in_place/position.ts";
import { ProviderSteps } from "../in_place/provider_steps.ts";
import { use } from "../in_place/use.ts";

/** The feature that is active in this checkout. `solo` is a quick task that the caller does by itself. */
export function activeFeature(project: Project): { id: string; solo: boolean } | undefined {
  const binding = bindingIn(project);
  return binding && { id: binding.feature, solo: Boolean(binding.solo) };
}

/** The named feature, or else the active one, made the host's. The same call resumes after a crash. */
export async function takeUp(project: Project, id?: string): Promise<Feature> {
  const binding = bindingIn(project);
  const wanted = id ?? binding?.feature;
  if (wanted === undefined) throw noneActive();
  if (id === undefined && binding?.session && runningCalls(binding).length > 0) {
    throw new HarnessError("refusal", `Another session has agents at work on ${wanted}`, {
      hint: `If that session has ended, take over: harness_next with thread_id "${wanted}"`,
    });
  }
  // The checks of a server that was killed may still be running, on the files that are about to be checked.
  await runnerOf(project).endOrphans();
  const isCurrent = binding?.feature === wanted && !binding.session &&
    !await awaitsStaleDraft(project, binding);
  if (!isCurrent && !(await readFacts(project, wanted)).progress.closed) await use(project, wanted);
  return await featureInPlace(project, wanted);
}

/** While the host holds a prompt, a person may write that document themselves, or reject the one before it. */
async function awaitsStaleDraft(project: Project, binding: Binding): Promise<boolean> {
  const due = nextSteps((await featureInPlace(project, binding.feature)).facts()).steps.filter(isAgentStep);
  return runningCalls(binding).some(({ step }) =>
    step.kind === "draft" && !due.some((it) => isSameStep(it, step))
  );
}

/** Undefined unless exactly one reply is awaited. */
export function awaitedRole(project: Project): Role | undefined {
  const binding = bindingIn(project);
  const [call, ...others] = binding ? runningCalls(binding) : [];
  return others.length === 0 ? call?.step.role : undefined;
}

/** Hands in a reply, and says what keeps it from being used. */
export async function submitChecked(
  project: Project,
  reply: string,
  task?: string,
): Promise<Awaited<ReturnType<typeof submitReply>> & { problems: string[] }> {
  const id = bindingIn(project)?.feature;
  if (id === undefined) throw noneActive();
  const feature = await featureInPlace(project, id);
  const before = feature.entries().length;
  const job = await submitReply(project, task, { outcome: { kind: "replied", reply } });
  const problems = (await feature.refresh()).entries().slice(before).flatMap((entry) =>
    entry.type === "reply_refused" && entry.role === job.role && (entry.task ?? null) === job.task
      ? entry.problems
      : []
  );
  return { ...job, problems };
}

/** Has providers do the reviews that the config gives them, and tells of each step. */
export function hostAsker(project: Project, signal: AbortSignal, progress: (line: string) => void): Asker {
  return {
    signal,
    providers: new ProviderSteps(project),
    onStep: (step) => progress(describeStep(step)),
    onEntry(entry, facts) {
      const line = narrate(entry, facts);
      if (line) progress(line);
    },
  };
}

/** A note is self-reported, and never evidence. */
export async function addNotes(feature: Feature, notes: string[]): Promise<void> {
  await feature.record(...notes.map((text) => ({ type: "noted", text } as const)));
}

/** Records that a decision was the host's word for the person's. */
export async function noteRelayed(
  feature: Feature,
  relayed: Omit<EventOf<"relayed">, "type">,
): Promise<void> {
  await feature.record({ type: "relayed", ...relayed });
}

/** The architect's brief, and the skills for the plan that follows from it. */
export async function designBrief(
  feature: Feature,
): Promise<{ agent: AgentName; prompt: string; title: string; planning: string | undefined }> {
  using active = await Active.require(feature.project);
  const { agent, prompt, skills } = await prepareCall(active, { kind: "draft", role: "architect" });
  const { section: [title, planning] } = await skillsFor(feature, "planner", prompt, skills);
  return { agent, prompt, title, planning: planning || undefined };
}

/** The definitions on the base that match the request. */
export async function graphMatches(feature: Feature): Promise<string> {
  return matchesIn(await graphOfBase(feature, feature.facts()), feature.facts());
}
