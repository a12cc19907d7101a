// A quick task that the agent at work in this checkout does itself: no dispatch, no review and no branch.
// The checkout may be dirty. What counts as the task's work is whatever has changed since it was taken up.
import { join } from "node:path";
import { z } from "zod";
import { INTEGRATION } from "../../core/chain.ts";
import { describeFailedChecks } from "../../core/check_results.ts";
import { HarnessError } from "../../core/error.ts";
import { type Facts, footprintOf, isApproved, lapsedParts } from "../../core/facts.ts";
import { covers } from "../../core/footprint.ts";
import { type Hint, hint, RUN } from "../../core/hint.ts";
import { scriptsFor } from "../../core/lifecycle.ts";
import { hasWork, taskProgress } from "../../core/progress.ts";
import { oneLine } from "../../core/text.ts";
import { describeFinding, PASS } from "../../core/verdict.ts";
import { mayChange, writerFor } from "../../core/writer.ts";
import { git, splitNul } from "../../exec/git/git.ts";
import { readText, writeAtomic } from "../../exec/system/files.ts";
import { tidyUp } from "../closing.ts";
import { usableText } from "../decisions/decisions.ts";
import { commitFeature } from "../delivery/commit.ts";
import { seal } from "../delivery/seal.ts";
import { checkTask } from "../evidence/trial.ts";
import { basedOn, resolveBase } from "../feature/base.ts";
import { foreignEdits, inPlaceDir, type OpenCall } from "../feature/binding.ts";
import type { Feature } from "../feature/feature.ts";
import { crossEdge, notify } from "../lifecycle.ts";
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

/** Throws a refusal that says what to mend, unless the checks pass on files and terms that stood still meanwhile. */
export async function completeSolo(
  active: Active,
  options: CompleteOptions,
  signal: AbortSignal,
): Promise<void> {
  const { feature, feature: { id, snapshots }, binding: { root } } = active;
  const facts = await feature.record(
    ...(options.notes ?? []).map((
      note,
    ) => ({ type: "noted", text: usableText(note, "Leave the note out") } as const)),
  );
  const { base, approval } = facts.progress;
  if (!isApproved(facts)) {
    throw refusal(
      "G1",
      [`The task's terms were changed: ${lapsedParts(facts).join(", ")}`],
      `Put them back, or a person runs: agent-harness approve ${id}`,
    );
  }
  const checkout = await active.checkout();
  const files = await checkout.everything();
  const touched = await touchedSince(feature, root, files);
  const drift = touched.filter((path) => !mayChange(facts, QUICK_TASK, path));
  if (drift.length > 0) {
    throw refusal(
      "drift",
      [`Changed outside the allowed paths: ${oneLine(drift.join(", "), 1000)}`],
      hint`Put them back, or ask for them: ${RUN.widen(id)}`,
    );
  }
  checkout.hold((await snapshots.changes(base.tree, files)).filter(({ path }) => !touched.includes(path)));
  const changeset = await checkout.snapshot();
  if (options.commit) await assertCommittable(root, facts, changeset);

  using clones = new ClonePool();
  const workspaces = { clones, checkout, signal };
  const leftovers = await leftoversInCheckout(checkout, QUICK_TASK);
  await active.unlocked(async () => {
    const attempt = taskProgress(facts.progress, QUICK_TASK).attempts + 1;
    const cross = async (edge: "pre" | "post", name: string): Promise<void> => {
      if (scriptsFor(facts, `${edge}_${name}`).length === 0) return;
      const blocker = await crossEdge(
        feature,
        { kind: "scripts", edge, name, task: QUICK_TASK, attempt },
        signal,
      );
      if (blocker) throw refusal("script", [`${blocker.name} ${blocker.outcome}`, blocker.output], RETRY);
    };
    await feature.record({
      type: "worked",
      task: QUICK_TASK,
      attempt,
      from: base.tree,
      tree: changeset,
      digest: "",
      submitted: true,
      denied: [],
      leftovers: keepLeftovers(feature, { task: QUICK_TASK, attempt }, leftovers),
    });
    for (const task of [QUICK_TASK, INTEGRATION]) {
      if (task === QUICK_TASK) await cross("pre", "test");
      await checkTask(feature, task, workspaces);
      if (task === QUICK_TASK) await cross("post", "test");
      const now = feature.facts();
      const { checked, failure, attempts } = taskProgress(now.progress, task);
      if (!isApproved(now) || now.progress.approval !== approval || await checkout.everything() !== files) {
        throw refusal("checks", [
          "The files or the task's terms changed while the checks ran, so the result is void",
        ], RETRY);
      }
      if (!checked?.passed) {
        const output = failure?.source === "checks" ? describeFailedChecks(checked?.results ?? []) : [];
        const findings = (failure?.verdict.findings ?? []).filter(({ file }) => file || output.length === 0);
        throw refusal(failure?.source ?? "checks", [...findings.map(describeFinding), ...output], RETRY);
      }
      await feature.record({
        type: "judged",
        task,
        attempt: attempts + 1,
        source: "waiver",
        changeset,
        verdict: PASS,
        accepted: changeset,
      });
    }
    if (options.commit) {
      await cross("pre", "commit");
      return await commitSolo(feature, workspaces);
    }
    if (feature.project.config.record.documents) await seal(feature, changeset, root);
    await feature.record({ type: "completed", changeset });
    await notify(feature, "completed");
    await tidyUp(feature);
  });
}

const RETRY = hint`Mend that, then run ${RUN.complete} again`;

async function commitSolo(feature: Feature, workspaces: Required<Workspaces>): Promise<void> {
  await enterBranch(feature, workspaces.checkout.dir);
  await commitFeature(feature, workspaces);
  const { closed, sinceResume: { commitRefusal } } = feature.facts().progress;
  if (closed) return;
  const cause = feature.entries().at(-1)?.type === "commit_refused"
    ? `refused:\n${commitRefusal?.output}`
    : "rewrote files";
  throw refusal(
    "commit",
    [`The repository's commit hook ${cause}`],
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
