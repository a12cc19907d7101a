// Moves a feature on in place, with the host as its every agent.
import type { FeatureHandle } from "../../engine/harness/feature_handle.ts";
import { assertOpen, doneWith } from "../../engine/harness/pure.ts";
import type { Asker, Directions } from "../../engine/in_place/next.ts";
import type { Context } from "./tool.ts";

/** Runs all that needs no agent, the commit included. */
export async function advance(context: Context, feature: FeatureHandle): Promise<Directions> {
  const { harness } = context;
  if ((await harness.activeFeature())?.id !== feature.id) {
    await feature.refresh();
    return doneWith(feature.facts());
  }
  let directions = await harness.next(await askerOf(context));
  while (directions.action === "complete") directions = await harness.complete(await askerOf(context));
  await feature.refresh();
  return directions;
}

export async function handIn(
  context: Context,
  feature: FeatureHandle,
  reply: string,
  task?: string,
): Promise<Directions> {
  await context.harness.submitReply(task, { outcome: { kind: "replied", reply } });
  return await advance(context, feature);
}

/** A closed feature is not active, so what follows would reach whichever one is. */
export async function takeUpOpen(context: Context, id?: string): Promise<FeatureHandle> {
  const feature = await context.harness.takeUp(id);
  assertOpen(await context.harness.readFacts(feature.id));
  return feature;
}

export function askerOf({ host, harness }: Context): Promise<Asker> {
  return harness.hostAsker(host.signal, host.progress);
}
