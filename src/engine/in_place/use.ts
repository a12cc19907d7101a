// Takes a feature up in the user's checkout, and lets it go again. Either front can finish what the other began.
import { join } from "node:path";
import { HarnessError } from "../../core/error.ts";
import { isApproved } from "../../core/facts.ts";
import { hint, RUN } from "../../core/hint.ts";
import { tipOf } from "../../exec/git/commit.ts";
import type { Change } from "../../exec/git/snapshots.ts";
import { readText, remove } from "../../exec/system/files.ts";
import { MARKER, MARKER_PREFIX } from "../../tools/install/hook_lines.ts";
import { handOver } from "../../views/traces/background.ts";
import { takeFeature } from "../catalog.ts";
import { takeOver } from "../claim.ts";
import { assertOpen } from "../decisions/decide.ts";
import { type Binding, inPlaceDir, type OpenCall, removeBinding, writeBinding } from "../feature/binding.ts";
import type { Feature } from "../feature/feature.ts";
import { pinHooks } from "../feature/pinned_hooks.ts";
import { currentUser, type Project } from "../feature/project.ts";
import { startFeature, type StartOptions } from "../start.ts";
import { Checkout } from "../workspaces/checkout.ts";
import { committedTree, workedTree } from "../workspaces/trees.ts";
import { Active, featureInPlace, leaseOf, lockBinding } from "./active.ts";
import { enterBranch, headOf, leaveBranch } from "./branch.ts";
import { dropCalls } from "./calls.ts";
import { absorbDrift, assertNoClash, pathsOf } from "./drift.ts";
import { goesSolo, soloCall, takeBaseline } from "./solo.ts";

export interface Used {
  feature: string;
  branch: string;
  /** The user's uncommitted files, which stay out of the feature. */
  held: string[];
}

export interface Cleared {
  feature: string;
  /** What is checked out now. */
  head: string;
  /** The files whose changes left the checkout. They are kept with the feature. */
  withdrawn: string[];
}

/** `session` names the client session that will orchestrate, if that client has hooks. */
export async function useNew(
  project: Project,
  request: string,
  session?: string,
  options?: StartOptions,
): Promise<Used> {
  {
    using active = (await Active.open(project)).active;
    if (active) throw occupied(active);
  }
  return await use(
    project,
    (await startFeature(project, request, { ...options, isReadable: true })).id,
    session,
  );
}

export async function use(project: Project, id: string, session?: string): Promise<Used> {
  {
    using active = (await Active.open(project)).active;
    if (active && active.feature.id !== id) throw occupied(active);
    if (active) return await useAgain(active, session);
  }
  const { root } = project.repository;
  const feature = await featureInPlace(project, (await takeFeature(project, id)).id);
  using _lock = await lockBinding(feature);
  await using _lease = await leaseOf(feature);
  await assertFree(feature);

  const marker = readText(join(root, MARKER));
  const chosen = feature.facts().progress.opened.branch;
  const before = {
    hadBranch: chosen !== undefined && await tipOf(root, chosen) !== undefined,
    head: await headOf(root),
    marker: marker?.startsWith(MARKER_PREFIX) ? undefined : marker,
  };
  remove(inPlaceDir(feature.dir));
  pinHooks(feature.dir, project.config);
  const solo = goesSolo(feature.facts()) ? soloCall(feature.facts()) : undefined;
  const held = await (solo ? takeBaseline(feature, root) : moveIn(feature, root, before));
  const nudge = project.config.retrieval_nudge;
  writeBinding({
    v: 1,
    feature: id,
    root,
    dir: feature.dir,
    session,
    solo,
    offered: [],
    calls: [],
    nudge,
    before,
  });
  return await recordActivation(feature, { root, session, solo }, held);
}

/** Brings the gates of a quick task that is active here up to its terms as they are now. */
export async function refreshSolo(project: Project): Promise<OpenCall | undefined> {
  using active = (await Active.open(project)).active;
  const facts = active?.binding.solo && active.feature.facts();
  if (facts && isApproved(facts)) active?.update({ solo: soloCall(facts) });
  return active?.binding.solo;
}

/** With `keep`, the files and the branch stay as they are. */
export async function clear(project: Project, { keep = false } = {}): Promise<Cleared> {
  using active = await Active.require(project);
  const { feature, binding: { root, before } } = active;
  await using _lease = await leaseOf(feature);
  let withdrawn: Change[] = [];
  if (!active.binding.solo && await headOf(root) === feature.branch) {
    await dropCalls(active);
    const checkout = await active.checkout();
    await absorbDrift(checkout);
    if (!keep && !feature.facts().progress.sinceResume.bypass) withdrawn = await takeOutWork(checkout);
  }
  await feature.record({ type: "cleared", by: currentUser(feature.project) });
  removeBinding(active.binding);
  handOver(root, feature.project.config);
  if (!keep) await leaveBranch(feature, root, before);
  return { feature: feature.id, head: await headOf(root), withdrawn: pathsOf(withdrawn) };
}

/** Whoever asks again takes over, from a session that has ended or lost its way. */
async function useAgain(active: Active, session: string | undefined): Promise<Used> {
  const { feature, binding: { root, solo } } = active;
  if (!solo) await enterBranch(feature, root);
  await dropCalls(active);
  active.update({ session, offered: [] });
  const held = pathsOf((await active.checkout()).held);
  return await recordActivation(feature, { root, session, solo }, held);
}

async function recordActivation(
  feature: Feature,
  { root, session, solo }: Pick<Binding, "root" | "session" | "solo">,
  held: string[],
): Promise<Used> {
  await feature.record({
    type: "activated",
    by: currentUser(feature.project),
    session,
    held,
    solo: solo && true,
  });
  return { feature: feature.id, branch: await headOf(root), held };
}

async function assertFree(feature: Feature): Promise<void> {
  const { id } = feature;
  assertOpen(feature.facts());
  const elsewhere = feature.activeIn;
  if (elsewhere) {
    throw new HarnessError("refusal", `Feature ${id} is active in ${elsewhere}`, {
      hint: `A person runs there: agent-harness clear${
        feature.project.team ? `. If it is gone: agent-harness requeue ${id}` : ""
      }`,
    });
  }
  if (await takeOver(feature)) return;
  const { after } = feature.facts().progress.opened;
  throw new HarnessError("refusal", `Feature ${id} starts from ${after}, which is not committed`, {
    hint: hint`Finish that first: ${RUN.use(after ?? "<id>")}`,
  });
}

async function moveIn(feature: Feature, root: string, before: Binding["before"]): Promise<string[]> {
  await enterBranch(feature, root);
  try {
    return await bringInWork(await Checkout.open(feature, root));
  } catch (error) {
    await leaveBranch(feature, root, before);
    throw error;
  }
}

/** Puts the work so far into the checkout, beside the user's own edits. Returns the paths of those. */
async function bringInWork(checkout: Checkout): Promise<string[]> {
  const { feature, feature: { snapshots } } = checkout;
  const facts = feature.facts();
  const [everything, worked] = [await checkout.everything(), await workedTree(feature)];
  const missing = await snapshots.changes(everything, worked);
  const differs = new Set(pathsOf(missing));
  const dirty = (await snapshots.changes(await committedTree(feature), everything)).filter(({ path }) =>
    differs.has(path)
  );
  assertNoClash(facts, dirty);
  checkout.hold(dirty);
  const held = new Set(pathsOf(dirty));
  await checkout.apply(missing.filter(({ path }) => !held.has(path)));
  return [...held];
}

/** Only a file that the feature holds byte for byte is taken out, so nothing is lost. */
async function takeOutWork(checkout: Checkout): Promise<Change[]> {
  const { feature, feature: { snapshots } } = checkout;
  const worked = await workedTree(feature);
  const edited = new Set(pathsOf(await snapshots.changes(worked, await checkout.everything())));
  const back = (await snapshots.changes(worked, await committedTree(feature))).filter(({ path }) =>
    !edited.has(path)
  );
  await checkout.apply(back);
  return back;
}

function occupied({ feature: { id } }: Active): HarnessError {
  return new HarnessError("refusal", `Feature ${id} is active in this checkout`, {
    hint: hint`Go on with it: ${RUN.next}; or a person sets it aside: agent-harness clear`,
  });
}
