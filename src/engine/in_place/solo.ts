// A quick task that the agent at work in this checkout does itself: no dispatch, no review and no branch.
// The checkout may be dirty. What counts as the task's work is whatever has changed since it was taken up.
import { join } from "node:path";
import { z } from "zod";
import { describeFailedChecks } from "../../core/check_results.ts";
import { HarnessError } from "../../core/error.ts";
import type { Event, EventOf } from "../../core/events.ts";
import { type Facts, footprintOf, isApproved, lapsedParts } from "../../core/facts.ts";
import { covers } from "../../core/footprint.ts";
import { type Hint, hint, RUN } from "../../core/hint.ts";
import { nextSteps } from "../../core/next_step.ts";
import { hasWork, taskProgress } from "../../core/progress.ts";
import { isAgentStep } from "../../core/stages/stage.ts";
import { oneLine } from "../../core/text.ts";
import { describeFinding } from "../../core/verdict.ts";
import { mayChange, writerFor } from "../../core/writer.ts";
import { git, splitNul } from "../../exec/git/git.ts";
import { readText, writeAtomic } from "../../exec/system/files.ts";
import { tidyUp } from "../closing.ts";
import { resumption, usableText } from "../decisions/decide.ts";
import { commitFeature } from "../delivery/commit.ts";
import { seal } from "../delivery/seal.ts";
import { basedOn, resolveBase } from "../feature/base.ts";
import { foreignEdits, inPlaceDir, type OpenCall } from "../feature/binding.ts";
import type { Feature } from "../feature/feature.ts";
import { currentUser } from "../feature/project.ts";
import { crossEdge, notify } from "../lifecycle.ts";
import { perform } from "../perform.ts";
import { QUICK_TASK } from "../quick_plan.ts";
import { Checkout } from "../workspaces/checkout.ts";
import { keepLeftovers, leftoversInCheckout } from "../workspaces/leftovers.ts";
import { ClonePool, type Workspaces } from "../workspaces/pool.ts";
import type { Active } from "./active.ts";
import { enterBranch } from "./branch.ts";
import { pathsOf } from "./drift.ts";

export interface CompleteOptions {
  /** Commits the task's changes to its own branch. */
  commit?: boolean;
  /** What the agent wants to say of its work. It is recorded as self-reported. */
  notes?: string[];
}

/** The tree of the working files, and each line of the index. */
const baselineSchema = z.object({ files: z.string(), index: z.array(z.string()) });

export function goesSolo({ progress }: Facts): boolean {
  return progress.opened.track === "quick" && !hasWork(progress);
}

/** The gates on the agent's own tool calls. */
export function soloCall(facts: Facts): OpenCall {
  return {
    call: "solo",
    step: { kind: "implement", role: "developer", task: QUICK_TASK },
    ...writerFor(facts, QUICK_TASK),
  };
}

/** Fingerprints the checkout as it is. Returns the files that are dirty already. */
export async function takeBaseline(feature: Feature, root: string): Promise<string[]> {
  const { base } = feature.facts().progress;
  const head = await resolveBase(feature.project);
  if (head.commit !== base.commit) {
    await feature.record(await basedOn(feature, { ...head, detected: base.detected }, base.red));
  }
  const files = await (await Checkout.open(feature, root)).everything();
  writeAtomic(baselinePath(feature), JSON.stringify({ files, index: await indexOf(root) }));
  return pathsOf(await feature.snapshots.changes(feature.facts().progress.base.tree, files));
}

/** Hands in the work and runs the task's stages. Whatever would park a feature is a refusal here, for the agent to mend. */
export async function completeSolo(
  active: Active,
  { commit, notes = [] }: CompleteOptions,
  signal: AbortSignal,
): Promise<void> {
  const { feature } = active;
  await feature.record(
    ...notes.map((note): Event => ({ type: "noted", text: usableText(note, "Leave the note out") })),
  );
  const { approval } = assertApproved(feature.facts()).progress;
  const checkout = await active.checkout();
  const files = await checkout.everything();
  const work = await workIn(checkout, files);
  if (commit) await assertCommittable(checkout.dir, feature.facts(), work.tree);

  using clones = new ClonePool();
  const workspaces = { clones, checkout, signal };
  await active.unlocked(async () => {
    const unheard = unheardNote(feature.facts());
    await feature.update((
      facts,
    ) => [...facts.progress.parked ? resumption(facts, currentUser(feature.project)) : [], work]);
    if (unheard) throw unheard;
    while (true) {
      const facts = feature.facts();
      const { stage, steps: [step] } = nextSteps(facts);
      if (!step) return;
      if (stage === "commit" && !commit) return await closeUncommitted(checkout, work.tree);
      if (step.kind === "commit") return await commitSolo(feature, workspaces);
      if (step.kind === "park") throw refusal(step.park.kind, [step.park.question], step.park.next);
      if (isAgentStep(step)) throw unheardNote(facts) ?? whatFailed(facts, step.task ?? QUICK_TASK);
      if (step.kind === "scripts") {
        const blocker = await crossEdge(feature, step, signal);
        if (blocker) throw refusal("script", [`${blocker.name} ${blocker.outcome}`, blocker.output], RETRY);
      } else await perform(feature, step, workspaces);

      const now = feature.facts();
      if (!isApproved(now) || now.progress.approval !== approval || await checkout.everything() !== files) {
        throw refusal("checks", [
          "The files or the task's terms changed while the checks ran, so the result is void",
        ], RETRY);
      }
    }
  });
}

const RETRY = hint`Mend that, then run ${RUN.complete} again`;

function assertApproved(facts: Facts): Facts {
  if (isApproved(facts)) return facts;
  throw refusal(
    "G1",
    [`The task's terms were changed: ${lapsedParts(facts).join(", ")}`],
    `Put them back, or a person runs: agent-harness approve ${facts.id}`,
  );
}

/** Sets aside the user's own edits, and refuses work outside the allowed paths. */
async function workIn(checkout: Checkout, files: string): Promise<EventOf<"worked">> {
  const { feature, dir } = checkout;
  const facts = feature.facts();
  const touched = await touchedSince(feature, dir, files);
  const drift = touched.filter((path) => !mayChange(facts, QUICK_TASK, path));
  if (drift.length > 0) {
    throw refusal(
      "drift",
      [`Changed outside the allowed paths: ${oneLine(drift.join(", "), 1000)}`],
      hint`Put them back, or ask for them: ${RUN.widen(facts.id)}`,
    );
  }
  const from = facts.progress.base.tree;
  const { own = [], users = [] } = Object.groupBy(
    await feature.snapshots.changes(from, files),
    ({ path }) => touched.includes(path) ? "own" : "users",
  );
  checkout.hold(users);
  const attempt = { task: QUICK_TASK, attempt: taskProgress(facts.progress, QUICK_TASK).attempts + 1 };
  const tree = await feature.snapshots.overlay(from, own);
  const leftovers = keepLeftovers(feature, attempt, await leftoversInCheckout(checkout, QUICK_TASK));
  return { type: "worked", ...attempt, from, tree, digest: "", submitted: true, denied: [], leftovers };
}

/** No prompt carries a person's `revise` to this agent. */
function unheardNote({ progress: { isRevisionDue, revisions } }: Facts): HarnessError | undefined {
  return isRevisionDue
    ? refusal("revise", revisions.map(({ text }) => `A person asks: ${text}`), RETRY)
    : undefined;
}

function whatFailed({ progress }: Facts, task: string): HarnessError {
  const { checked, failure } = taskProgress(progress, task);
  const output = failure?.source === "checks" ? describeFailedChecks(checked?.results ?? []) : [];
  const findings = (failure?.verdict.findings ?? []).filter(({ file }) => file || output.length === 0);
  return refusal(failure?.source ?? "checks", [...findings.map(describeFinding), ...output], RETRY);
}

async function closeUncommitted({ feature, dir }: Checkout, changeset: string): Promise<void> {
  if (feature.project.config.record.documents) await seal(feature, changeset, dir);
  await feature.record({ type: "completed", changeset });
  await notify(feature, "completed");
  await tidyUp(feature);
}

async function commitSolo(feature: Feature, workspaces: Required<Workspaces>): Promise<void> {
  await enterBranch(feature, workspaces.checkout.dir);
  await commitFeature(feature, workspaces);
  const { closed, isRevisionDue, sinceResume: { commitRefusal } } = feature.facts().progress;
  if (closed || isRevisionDue) return;
  throw refusal(
    "commit",
    [`The repository's commit hook ${commitRefusal ? `refused:\n${commitRefusal.output}` : "rewrote files"}`],
    hint`Run ${{ ...RUN.complete, command: "agent-harness complete --commit" }} again, once it can pass`,
  );
}

/** The paths whose content, mode, link or index entry differs from the baseline. Another session's edits are its own. */
async function touchedSince(feature: Feature, root: string, files: string): Promise<string[]> {
  const baseline = baselineSchema.parse(JSON.parse(readText(baselinePath(feature)) ?? ""));
  const restaged = new Set(baseline.index).symmetricDifference(new Set(await indexOf(root)));
  const touched = new Set([
    ...pathsOf(await feature.snapshots.changes(baseline.files, files)),
    ...restaged.values().map((line) => line.slice(line.indexOf("\t") + 1)),
  ]);
  const footprint = footprintOf(feature.facts(), QUICK_TASK);
  const foreign = foreignEdits(feature.dir).filter((path) => !covers(footprint, path));
  return [...touched].filter((path) => !foreign.includes(path) && !covers(feature.ownPaths, path));
}

async function assertCommittable(
  root: string,
  { progress: { base } }: Facts,
  changeset: string,
): Promise<void> {
  const cause = changeset === base.tree
    ? "Nothing has changed since the task was taken up"
    : await git(root, ["rev-parse", "HEAD"]) !== base.commit
    ? "HEAD has moved since the task was taken up"
    : undefined;
  if (cause) {
    throw refusal("commit", [cause], {
      command: "Complete it without --commit",
      tool: "Complete it without commit",
    });
  }
}

async function indexOf(root: string): Promise<string[]> {
  return splitNul(await git(root, ["ls-files", "--stage", "-z"]));
}

function baselinePath({ dir }: Feature): string {
  return join(inPlaceDir(dir), "baseline.json");
}

function refusal(rule: string, evidence: string[], advice: Hint | string): HarnessError {
  return new HarnessError("refusal", `[${rule}] ${evidence.join("\n")}`, { hint: advice });
}
