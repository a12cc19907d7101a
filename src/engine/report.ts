// The morning's report: what needs a person, and what is finished.
import { join } from "node:path";
import { titleOfChange } from "../core/commit_message.ts";
import { covers } from "../core/footprint.ts";
import { belowPromise } from "../core/grades.ts";
import { tipOf } from "../exec/git/commit.ts";
import { splitNul } from "../exec/git/git.ts";
import { scratchFolder } from "../exec/git/scratch.ts";
import { Snapshots } from "../exec/git/snapshots.ts";
import { outcomeOf } from "../views/outcome.ts";
import { featureIds, readFeature } from "./catalog.ts";
import type { Feature } from "./feature/feature.ts";
import type { Project } from "./feature/project.ts";
import { destinationOf, isOn, withOwnChange } from "./landing/route.ts";
import { type FeatureStatus, readSummaries, statusesOf } from "./status.ts";

export interface Finished extends FeatureStatus {
  title: string;
  size: { files: number; added: number; removed: number };
  /** The criteria whose grade is below what the plan promised. */
  below_promise: string[];
  /** The developers' closing words, which are no evidence, and the reviewers' minor points. */
  said: string[];
  review_notes: string[];
  onto: string;
  /** Null if it has landed, or has nowhere to. */
  conflicts: string[] | null;
}

export interface Report {
  since: string;
  needs_you: FeatureStatus[];
  finished: Finished[];
  /** What a loop has yet to finish. */
  open: FeatureStatus[];
  errors: { id: string; message: string }[];
}

const DAY_MS = 24 * 60 * 60 * 1000;

/** By default it covers a day, and also all that is still to be landed. */
export async function report(project: Project, since?: Date): Promise<Report> {
  const start = (since ?? new Date(Date.now() - DAY_MS)).toISOString();
  const { summaries, errors } = await readSummaries(project, await featureIds(project));
  const features = await statusesOf(project, summaries);
  const recent = new Set(
    summaries.filter(({ updatedAt }) => updatedAt >= start).map(({ status }) => status.id),
  );
  const unclosed = features.filter(({ status }) => status !== "done" && status !== "abandoned");
  const stalled = new Set(summaries.filter(({ isStalled }) => isStalled).map(({ status }) => status.id));
  const needs_you = unclosed.filter(({ id, question, status }) =>
    question || status === "pending" && stalled.has(id)
  );
  using scratch = scratchFolder(project.repository);
  const store = new Snapshots(project.repository, join(scratch.dir, "objects"));
  const finished: Finished[] = [];
  for (const status of features.filter(({ status }) => status === "done")) {
    const isDue = recent.has(status.id) || !since && status.next !== null;
    if (isDue) finished.push(await summarize(await readFeature(project, status.id), status, store));
  }
  return {
    since: start,
    needs_you,
    finished,
    open: unclosed.filter((each) => !needs_you.includes(each)),
    errors,
  };
}

async function summarize(feature: Feature, status: FeatureStatus, store: Snapshots): Promise<Finished> {
  const facts = feature.facts();
  const { commit } = status;
  await feature.project.team?.receive(feature);
  const onto = await destinationOf(feature.project, facts);
  const tip = commit && await tipOf(feature.home, onto);
  const hasLanded = status.landed || commit && tip && await isOn({ feature, commit }, tip);
  const said = new Map(
    feature.entries().flatMap((entry) =>
      entry.type === "worked" && entry.said ? [[entry.task, entry.said]] : []
    ),
  );
  // A field is the lines added, those removed, and the path.
  const files = (commit
    ? splitNul(
      await store.git(["diff-tree", "-r", "-z", "--numstat", "--no-renames", status.base.commit, commit]),
    )
    : [])
    .map((field) => field.split("\t")).filter(([, , path = ""]) => !covers(feature.ownPaths, path));
  const total = (column: number): number => files.reduce((sum, file) => sum + (Number(file[column]) || 0), 0);
  return {
    ...status,
    ...hasLanded && { landed: status.landed ?? onto, next: null },
    title: titleOfChange(facts),
    size: { files: files.length, added: total(0), removed: total(1) },
    below_promise: belowPromise(facts).map(({ id }) => id),
    said: [...new Set(said.values())],
    review_notes: outcomeOf(facts, feature.entries()).review_notes,
    onto,
    conflicts: commit && tip && !hasLanded
      ? (await withOwnChange(store, { feature, commit, onto }, tip)).conflicts
      : null,
  };
}
