// Features that another clone committed, of which this one knows only the record: in the checkout, or on a branch.
import { join } from "node:path";
import { chainFolder, featureRecordedAt, recordPath } from "../../core/chain.ts";
import { JOURNAL_FILE, parseJournal } from "../../core/documents/journal.ts";
import type { Entry } from "../../core/events.ts";
import { isFeatureId } from "../../core/feature_id.ts";
import { git } from "../../exec/git/git.ts";
import { Snapshots } from "../../exec/git/snapshots.ts";
import { exists, listFolder, readText } from "../../exec/system/files.ts";
import { type Documents, readDocuments } from "../../store/documents.ts";
import type { Project } from "./project.ts";

export interface Recorded {
  entries: Entry[];
  documents: Documents;
  /** Null if it is known from the checkout alone. */
  commit: string | null;
}

export function isInCheckout(root: string, id: string): boolean {
  return exists(join(root, recordPath(id))) || exists(join(root, chainFolder(id), JOURNAL_FILE));
}

export function recordedInCheckout(root: string): string[] {
  return listFolder(join(root, "specs")).flatMap(({ name }) => featureRecordedAt(`specs/${name}`) ?? [])
    .filter(isFeatureId);
}

/** The tip of each `feature/<id>` branch, here or on a remote, that holds its record. */
export async function recordedOnBranches(
  root: string,
  isWanted: (id: string) => boolean,
): Promise<Map<string, string>> {
  const refs = await git(root, [
    "for-each-ref",
    "--format=%(objectname) %(refname)",
    "refs/heads/feature/",
    "refs/remotes/*/feature/*",
  ]);
  const tips = refs.split("\n").flatMap((line) => {
    const [, commit = "", id = ""] = /^(\S+) .*?\/feature\/(.*)/.exec(line) ?? [];
    return isFeatureId(id) && isWanted(id) ? [[id, commit] as const] : [];
  });
  if (tips.length === 0) return new Map();
  const input = tips.map(([id, commit]) =>
    `${commit}:${recordPath(id)}\n${commit}:${chainFolder(id)}${JOURNAL_FILE}\n`
  ).join("");
  const types = (await git(root, ["cat-file", "--batch-check=%(objecttype)"], { input })).split("\n");
  return new Map(tips.filter((_, index) => types.slice(2 * index, 2 * index + 2).includes("blob")).reverse());
}

/** Its journal stops just short of its commit, so that line is added. */
export async function readElsewhere(project: Project, id: string): Promise<Recorded | undefined> {
  const { root } = project.repository;
  const commit = isInCheckout(root, id)
    ? null
    : (await recordedOnBranches(root, (each) => each === id)).get(id);
  if (commit === undefined) return undefined;
  const { readRecord, signedContents } = await import("./record.ts");
  const [envelope, journal] = [
    readText(join(root, recordPath(id))),
    join(root, chainFolder(id), JOURNAL_FILE),
  ];
  const contents = commit
    ? (await readRecord(project, new Snapshots(project.repository), commit, id)).sealed
    // The readable chain, where it is committed too, has the spend that the record leaves out.
    : envelope && !exists(journal)
    ? await signedContents(id, envelope)
    : {
      entries: parseJournal(readText(journal)?.split("\n") ?? [], journal),
      documents: readDocuments(join(root, chainFolder(id))),
    };
  const last = contents?.entries.at(-1);
  return contents && last && {
    entries: [...contents.entries, { v: last.v, at: last.at, type: "committed", commit }],
    documents: contents.documents,
    commit,
  };
}
