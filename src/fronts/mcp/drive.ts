// Moves a feature on in place, with the host as its every agent.
import { HarnessError } from "../../core/error.ts";
import { narrate } from "../../views/narration.ts";
import { nextSteps } from "../../core/next_step.ts";
import { isAgentStep } from "../../core/stages/stage.ts";
import { readFacts } from "../../engine/catalog.ts";
import { assertOpen } from "../../engine/decisions/decisions.ts";
import type { Feature } from "../../engine/feature/feature.ts";
import { bindingIn, featureInPlace, noneActive } from "../../engine/in_place/active.ts";
import { describeStep } from "../../engine/in_place/position.ts";
import { type Binding, runningCalls } from "../../engine/feature/binding.ts";
import { isSameStep } from "../../engine/in_place/calls.ts";
import {
  type Asker,
  complete,
  type Directions,
  doneWith,
  next,
  submitReply,
} from "../../engine/in_place/next.ts";
import { use } from "../../engine/in_place/use.ts";
import { type Project, runnerOf } from "../../engine/feature/project.ts";
import { Reviewers } from "./reviewers.ts";
import type { Context } from "./tool.ts";

/** The named feature, or else the active one, made the host's. The same call resumes after a crash. */
export async function takeUp({ project }: Context, id?: string): Promise<Feature> {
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

/** Runs all that needs no agent, the commit included. */
export async function advance(context: Context, feature: Feature): Promise<Directions> {
  const { project } = context;
  if (bindingIn(project)?.feature !== feature.id) return doneWith(await readFacts(project, feature.id));
  let directions = await next(project, askerOf(context));
  while (directions.action === "complete") directions = await complete(project, askerOf(context));
  return directions;
}

export async function handIn(
  context: Context,
  feature: Feature,
  reply: string,
  task?: string,
): Promise<Directions> {
  await submitReply(context.project, task, { outcome: { kind: "replied", reply } });
  return await advance(context, feature);
}

/** A closed feature is not active, so what follows would reach whichever one is. */
export async function takeUpOpen(context: Context, id?: string): Promise<Feature> {
  const feature = await takeUp(context, id);
  assertOpen(await readFacts(context.project, feature.id));
  return feature;
}

export function askerOf({ host, project }: Context): Asker {
  return {
    signal: host.signal,
    outsiders: new Reviewers(project),
    onStep: (step) => host.progress(describeStep(step)),
    onEntry(entry, facts) {
      const line = narrate(entry, facts);
      if (line) host.progress(line);
    },
  };
}
