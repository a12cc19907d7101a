// `land --bump`: one release of all that a branch has gained since its version last changed.
import { featureRecordedAt } from "../../core/chain.ts";
import { releaseMessage } from "../../core/commit_message.ts";
import { HarnessError } from "../../core/error.ts";
import { type Bump, planBump } from "../../tools/versioning/bump.ts";
import { type Level, versionImpact } from "../../tools/versioning/impact.ts";
import { recentSubjects } from "../delivery/make_commit.ts";
import { bumpOptions } from "../delivery/version.ts";
import { openFeature } from "../feature/feature.ts";
import { readRecord } from "../feature/record.ts";
import { versionAt } from "../verify/same_change.ts";
import type { Branch } from "./branch.ts";

const LEVELS: Level[] = ["major", "minor", "patch"];
const BREAKING = /^\w+(?:\(.*\))?!: |^BREAKING[ -]CHANGE: /m;

export async function release(branch: Branch): Promise<{ version: string | null; skipped?: string }> {
  const { store, project } = branch;
  await project.team?.branches.follow(branch.name);
  const tip = await branch.tip();
  const files = await store.tree(tip);
  const trial = await planBump(files, {
    level: "patch",
    feature: "",
    title: "",
    date: new Date().toISOString(),
    changes: [],
  });
  if ("skipped" in trial) return { version: null, ...trial };
  const since = await lastRelease(branch, tip, trial);
  const paths = since
    ? (await store.changes(since, tip)).filter(({ added }) => added).map(({ path }) => path)
    : files.paths;
  const ids = [...new Set(paths.flatMap((path) => featureRecordedAt(path) ?? []))];
  const records = await Promise.all(ids.map((id) => readRecord(project, store, tip, id)));
  const [highest, ...others] = records.flatMap(({ sealed }) => {
    const { level = versionImpact(sealed?.facts.chain.plan?.text ?? ""), changes = [] } =
      sealed?.facts.progress.version ?? {};
    return sealed ? [bumpOptions(sealed.facts, { level, changes })] : [];
  }).sort((a, b) => LEVELS.indexOf(a.level) - LEVELS.indexOf(b.level));
  if (!highest) return { version: null, skipped: `no feature has landed since ${trial.previous}` };

  const breaks = BREAKING.test(
    await store.git(["log", "--no-show-signature", "--format=%B", since ? `${since}..${tip}` : tip, "--"]),
  );
  const planned = await planBump(files, { ...highest, others, breaks });
  if ("skipped" in planned) return { version: null, ...planned };
  const tree = await store.edit(tip, planned.edits);
  // It may have landed from another clone, and is known here only by its record.
  const feature = await openFeature(project, highest.feature);
  const { sealed } = records[ids.indexOf(feature.id)] ?? {};
  if (sealed && !feature.exists) feature.assume(sealed.entries, sealed.documents);
  const { failure } = await branch.check(tree, tip, [feature], { proofs: false });
  if (failure) {
    throw new HarnessError(
      "refusal",
      `The features have landed, but version ${planned.version} fails the checks\n${failure}`,
      {
        hint: "Set the version by hand",
      },
    );
  }
  const message = releaseMessage(planned.version, await recentSubjects(project.repository.root, tip));
  await branch.advance(
    tip,
    await branch.commit(feature, { tree, parents: [tip], message }),
    "agent-harness land --all --bump",
  );
  return { version: planned.version };
}

/** The commit that set the version as it is now. */
async function lastRelease(
  { store }: Branch,
  tip: string,
  { previous, edits }: Bump,
): Promise<string | undefined> {
  const options = [
    "--first-parent",
    "-m",
    "--no-patch",
    "--no-show-signature",
    "--format=%H %P",
    `-S${previous}`,
  ];
  for (
    const line of (await store.git(["log", ...options, tip, "--", ...edits.keys()])).split("\n").filter(
      Boolean,
    )
  ) {
    const [commit, parent] = line.split(" ");
    if (!parent || await versionAt(store, parent) !== previous) return commit;
  }
  return undefined;
}
