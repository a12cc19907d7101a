// Opens a feature from a request, and puts it in the queue.
import { join } from "node:path";
import type { Ask } from "../core/asks/ask.ts";
import { branchOf, DRAFTS } from "../core/chain.ts";
import { HarnessError } from "../core/error.ts";
import type { Event } from "../core/events.ts";
import { idFor, isFeatureId } from "../core/feature_id.ts";
import { type Hint, hint, RUN } from "../core/hint.ts";
import { MAX_REQUEST_LENGTH } from "../core/limits.ts";
import type { Track } from "../core/stages/tracks.ts";
import { normalizeText } from "../core/text.ts";
import { exclude } from "../exec/git/exclude.ts";
import { git } from "../exec/git/git.ts";
import { listFolder, writeAtomic } from "../exec/system/files.ts";
import { awaitLock } from "../exec/system/lock.ts";
import { assertStorable } from "../store/documents.ts";
import { queueFile } from "../store/queue_file.ts";
import { fitToCommit } from "../tools/secrets/fit_to_commit.ts";
import { readFacts, wasRunElsewhere } from "./catalog.ts";
import { approvePlan } from "./decisions/approval.ts";
import { assertUnclaimed, type StartingPoint, startingPointOn } from "./delivery/chosen_branch.ts";
import { basedOn, resolveBase } from "./feature/base.ts";
import { recordedInCheckout } from "./feature/elsewhere.ts";
import { Feature } from "./feature/feature.ts";
import { assertRequestIsReadable } from "./feature/named_documents.ts";
import { currentUser, type Project } from "./feature/project.ts";
import { readQueue, syncQueue } from "./feature/queue.ts";
import { assertFolderIsFree } from "./feature/users_files.ts";
import { quickPlan, type QuickTerms } from "./quick_plan.ts";

export interface StartOptions {
  id?: string;
  /** Who asks for it. By default this machine's user. */
  by?: string;
  track?: Track;
  autoApprove?: boolean;
  /** A branch, tag or commit; by default the current one. */
  base?: string;
  /** A feature whose result this one starts from. */
  after?: string;
  /** In place of `feature/<id>`. */
  branch?: string;
  commitPerTask?: boolean;
  /** Documents by name, and what had been done elsewhere by the time of the base, whose tree is given. */
  prepared?: { documents: Record<string, string>; history(tree: string): Event[] };
  /** Its agents see the files that the request names, as when they work in the checkout. */
  isReadable?: boolean;
  /** Lets the checks fail on the base. */
  redBase?: boolean;
  /** Opens the feature parked, so that no loop can take it first. */
  parked?(id: string): Ask;
  /** The number of the GitHub issue that the request is from. */
  issue?: number;
  /** What validators and lifecycle scripts are told that the change is to. By default the checkout's name. */
  service?: string;
  /** The terms of a task on the quick track. */
  quick?: QuickTerms;
}

export async function startFeature(
  project: Project,
  request: string,
  options: StartOptions = {},
): Promise<Feature> {
  const description = usableRequest(request);
  const { branch, prepared } = options;
  const predecessor = options.after ? await readFacts(project, options.after) : undefined;
  const { base, onto }: StartingPoint = branch === undefined
    ? { base: await resolveBase(project, options.base) }
    : await startingPointOn(project, branch, options);

  using _held = await awaitLock(join(project.repository.stateDir, "start.lock"));
  if (!project.team) queueFile(project).assertRoomFor(description);
  if (branch) await assertUnclaimed(project, branch);
  const feature = new Feature(project, await chooseId(project, description, options));
  const { track = "standard", autoApprove: auto_approve = false, after, issue, redBase = false } = options;
  const checks = project.config.checks
    ? Object.fromEntries(Object.entries(project.config.checks).map(([name, { command }]) => [name, command]))
    : base.detected.checks;
  const plan = track === "quick"
    ? quickPlan(description, options.quick ?? {}, checks, project.config)
    : undefined;
  const documents = Object.entries({ ...plan && { [DRAFTS.planner]: plan }, ...prepared?.documents });
  for (const [name, text] of documents) assertStorable(name, text);
  await assertFolderIsFree(project, feature.id, base.commit, documents.map(([name]) => name));
  if (!options.isReadable) await assertRequestIsReadable(project, description, base.commit, feature.ownPaths);
  // A base on the predecessor's branch is the sign that the wait is over, and it has not even begun.
  const isPremature = after && base.ref === branchOf(after, predecessor?.progress.opened.branch);
  const based = await basedOn(feature, isPremature ? { ...base, ref: base.commit } : base, redBase);
  exclude(project.repository, feature.ownPaths);
  for (const [name, text] of documents) writeAtomic(join(feature.folder, name), text);
  await feature.create([
    {
      type: "opened",
      description,
      service: options.service,
      track,
      auto_approve,
      by: options.by ?? currentUser(project),
      after,
      issue,
      branch,
      after_branch: predecessor?.progress.opened.branch,
      onto,
      // A quick task is one commit anyway.
      commit_per_task: track === "quick" ? undefined : options.commitPerTask,
    },
    based,
    ...prepared?.history(based.tree) ?? [],
    ...options.parked ? [{ type: "parked", park: options.parked(feature.id), answers: 0 } as const] : [],
  ]);
  // Whoever gives a quick task its terms has accepted them.
  if (plan) await approvePlan(feature);
  else await syncQueue(feature);
  return feature;
}

function usableRequest(request: string): string {
  const description = normalizeText(request).trim();
  const advice = hint`Describe the feature in words, as in: ${RUN.add("add order cancellation")}`;
  if (description === "") throw new HarnessError("usage", "The request is empty", { hint: advice });
  if (description.includes("\0")) {
    throw new HarnessError("usage", "The request is not UTF-8 text", { hint: advice });
  }
  if (description.length <= MAX_REQUEST_LENGTH) return description;
  throw new HarnessError("usage", `The request is over the limit of ${MAX_REQUEST_LENGTH} characters`, {
    hint: "Commit the long material to the repository, and name its path in the request",
  });
}

async function chooseId(
  project: Project,
  description: string,
  { id: wanted, branch }: StartOptions,
): Promise<string> {
  const { root } = project.repository;
  const refs = branch
    ? []
    : (await git(root, ["for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads/feature"]))
      .split("\n").concat(await project.team?.branches.named("feature") ?? []);
  if (refs.includes("feature")) {
    throw new HarnessError(
      "operational",
      'A branch named "feature" leaves no room for feature/<id> branches',
      {
        hint: "Rename it: git branch -m feature <new name>",
      },
    );
  }
  // Case is ignored, as some file systems ignore it.
  const lower = (names: string[]): Set<string> => new Set(names.map((name) => name.toLowerCase()));
  const branches = lower(refs.map((ref) => ref.split("/")[1] ?? ""));
  const folders = lower([
    ...listFolder(join(root, "specs")).map(({ name }) => name),
    ...recordedInCheckout(root),
  ]);
  const features = lower([
    ...await project.store.list(),
    ...(await readQueue(project)).features.map(({ id }) => id),
  ]);
  if (wanted === undefined) {
    const fit = await fitToCommit(project, description);
    return idFor(fit, (id) => [branches, folders, features].some((s) => s.has(id)));
  }

  const refuse = (message: string, advice: string | Hint = hint`Choose another ${RUN.id}`): never => {
    throw new HarnessError("usage", message, { hint: advice });
  };
  const key = wanted.toLowerCase();
  if (!isFeatureId(wanted)) {
    refuse(`"${wanted}" cannot name a folder and a branch`, "Use letters, digits and dashes, up to 100");
  }
  if (features.has(key) || wasRunElsewhere(project, wanted)) {
    refuse(`Feature ${wanted} exists already`, hint`Choose another ${RUN.id}, or see: ${RUN.status(wanted)}`);
  }
  if (branches.has(key)) refuse(`The branch ${branchOf(wanted, undefined)} exists already`);
  return wanted;
}
