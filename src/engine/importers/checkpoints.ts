// Makes a feature of agent-loop's plan_checkpoints.json. That tool commits as it goes, so its branch is the base.
import { isAbsolute, join } from "node:path";
import { documentsOf, type Link, linksOf, requestOf } from "../../interop/checkpoint_chain.ts";
import { type CheckpointFile, parseCheckpointFile } from "../../interop/checkpoint_file.ts";
import { chainFolder, DRAFTS } from "../../core/chain.ts";
import { roleSettings } from "../../core/config.ts";
import { HarnessError } from "../../core/error.ts";
import { covers } from "../../core/footprint.ts";
import type { Event } from "../../core/events.ts";
import { idFor } from "../../core/feature_id.ts";
import { FILE_LIMITS } from "../../core/limits.ts";
import { plural } from "../../core/text.ts";
import { PASS } from "../../core/verdict.ts";
import { askGit, git } from "../../exec/git/git.ts";
import { listFolder, readLimited, readText, unlessMissing } from "../../exec/system/files.ts";
import { wasRunElsewhere } from "../catalog.ts";
import { branchProblem } from "../delivery/chosen_branch.ts";
import { Feature } from "../feature/feature.ts";
import type { Project } from "../feature/project.ts";
import { ALWAYS_FORBIDDEN } from "../quick_plan.ts";
import { startFeature } from "../start.ts";
import { type Imported, type Importer, knownFeatures, sourceOf } from "./importer.ts";

export const checkpointImporter: Importer = {
  usualPath: "plan_checkpoints.json",
  accepts: (path) => /\.jsonc?$/i.test(path),
  run: async (project, path) => [await importCheckpoints(project, path)],
};

async function importCheckpoints(project: Project, path: string): Promise<Imported> {
  const source = sourceOf(project, path);
  const file = await readFile(project, path, source);
  const request = requestOf(file);
  const unchanged = { source, feature: null, changed: false, notes: [], next: null };

  const earlier = (await knownFeatures(project)).find(({ progress: { opened } }) =>
    opened.branch === file.branch && opened.description === request
  );
  if (earlier) {
    const { id, progress: { closed } } = earlier;
    const notes = closed ? [] : [`Later edits of the file are not read: make them in ${chainFolder(id)}`];
    return { ...unchanged, feature: id, summary: `imported already, as feature ${id}`, notes };
  }
  const approved = file.checkpoints.filter(({ status }) => status === "approved").length;
  if (approved === file.checkpoints.length) {
    return { ...unchanged, summary: "every checkpoint is approved, so nothing is left to do" };
  }

  const documents = documentsOf(file, [...ALWAYS_FORBIDDEN, ...isAbsolute(source) ? [] : [source]]);
  const started = await project.store.list();
  const feature = await startFeature(project, request, {
    id: freeId(project, started, file.branch, documents),
    branch: file.branch,
    commitPerTask: true,
    // What that tool would run is taken as it is, with a note on what agents cannot see.
    isReadable: true,
    // Code that was built and never approved may be what fails.
    redBase: file.checkpoints.some(({ status, attempts }) =>
      status === "built" || (status === "pending" && attempts > 0)
    ),
    prepared: {
      documents,
      history: (
        tree,
      ) => [
        { type: "imported", tokens: 0, tree, carried: [] },
        ...linksOf(file).flatMap((link) => progressOf(link, tree)),
      ],
    },
  });
  const { id } = feature;
  return {
    source,
    feature: id,
    changed: true,
    summary: `queued ${id} for the branch ${file.branch}, with ${approved} of ${
      plural(file.checkpoints.length, "checkpoint")
    } approved`,
    notes: await caveats(feature, file, source),
    next: `read ${chainFolder(id)}${DRAFTS.planner}, then agent-harness approve ${id}`,
  };
}

async function readFile({ repository }: Project, path: string, source: string): Promise<CheckpointFile> {
  const info = unlessMissing(() => Deno.statSync(path));
  if (!info?.isFile) throw new HarnessError("usage", `${source} is not a file`);
  const file = parseCheckpointFile(readLimited(path, FILE_LIMITS.checkpoints, source) ?? "", source);
  const problem = await branchProblem(repository.root, file.branch);
  if (!problem) return file;
  throw new HarnessError("usage", `${source}: branch: ${problem}`, {
    hint: "Name another branch there, then import it again",
  });
}

/** A folder is in the way unless it holds what an interrupted import of the same plan wrote. */
function freeId(
  project: Project,
  started: string[],
  branch: string,
  documents: Record<string, string>,
): string {
  return idFor(branch.replace(/^.*\//, ""), (id) => {
    const folder = join(project.repository.root, chainFolder(id));
    return started.includes(id) || wasRunElsewhere(project, id) ||
      listFolder(folder).some(({ name, isFile }) =>
        !isFile || readText(join(folder, name)) !== documents[name]
      );
  });
}

/** A built checkpoint goes straight to its checks and review, so nobody is paid to build it again. */
function progressOf({ task, checkpoint: { status, attempts } }: Link, tree: string): Event[] {
  const attempt = Math.max(attempts, 1);
  if (status === "approved") {
    return [{ type: "judged", task, attempt, source: "import", changeset: "", verdict: PASS }];
  }
  if (status === "pending") return [];
  return [{ type: "worked", task, attempt: 1, from: tree, tree, digest: "", submitted: true, denied: [] }];
}

async function caveats(feature: Feature, file: CheckpointFile, source: string): Promise<string[]> {
  const { home, project: { config } } = feature;
  const { base } = feature.facts().progress;
  const hasBegun = file.checkpoints.some(({ status }) => status !== "pending");
  const dirty = hasBegun ? await git(home, ["diff", "--name-only", "HEAD", "--"]) : "";
  const roles = (["developer", "reviewer"] as const).filter((role) => file.models?.[role]);
  return [
    hasBegun && !base.ref.endsWith(file.branch) &&
    `There is no branch ${file.branch}, so the work so far is taken to be on ${base.ref}`,
    dirty.split("\n").some((path) => path && path !== source) &&
    "Uncommitted changes are not part of the feature",
    file.plan_file && !covers(config.workspace.copy, file.plan_file) &&
    !await askGit(home, ["ls-tree", base.commit, "--", file.plan_file]) &&
    `plan_file: Agents will not see ${file.plan_file}, which is not committed on ${base.ref}`,
    ...roles.map((role) =>
      `The ${role} is ${roleSettings(config, role).provider}, with the model ${file.models?.[role]}. ` +
      `For another CLI: agent-harness loop --${role} <provider>`
    ),
  ].filter((note): note is string => Boolean(note));
}
