// Makes the files that a feature's commit carries: its signed record, and on request the readable chain.
import { join } from "node:path";
import { chainFolder, recordPath, RUNS_FOLDER } from "../../core/chain.ts";
import { formatJournal, JOURNAL_FILE } from "../../core/documents/journal.ts";
import { contentHash } from "../../core/documents/signature.ts";
import { type EventOf, FORMAT_VERSION } from "../../core/events.ts";
import { statementOf } from "../../core/record.ts";
import { editsBetween } from "../../exec/git/edits.ts";
import { exists, remove, writeAtomic } from "../../exec/system/files.ts";
import { filesUnder } from "../../store/documents.ts";
import { sealEnvelope } from "../../tools/attestation/envelope.ts";
import { signingKey } from "../../tools/attestation/key.ts";
import { fitToCommit } from "../../tools/secrets/fit_to_commit.ts";
import { ViewWriter } from "../../views/view_writer.ts";
import { type Committable, committable } from "../feature/committable.ts";
import type { Feature } from "../feature/feature.ts";

type Files = Map<string, Uint8Array | string>;

/** Writes them into the checkout at `dir`, and returns their paths from there. */
export async function seal(feature: Feature, changeset: string, dir: string): Promise<string[]> {
  const { id, snapshots, project } = feature;
  const shown = await committable(feature);
  const { facts, entries, documents } = shown;
  const { base, version: { previous, version } = {} } = facts.progress;
  // `--commit-log` leaves a run's log among the documents.
  const isReadable = project.config.record.documents || exists(join(feature.folder, RUNS_FOLDER));
  const chain: Files = isReadable ? await readableChain(feature, shown) : new Map();
  const edits = await editsBetween(
    snapshots,
    base.tree,
    changeset,
    previous && version ? { previous, version } : undefined,
  );
  const journal = formatJournal(entries);
  const sealed: EventOf<"sealed"> = {
    type: "sealed",
    changeset,
    changes: (await snapshots.changes(base.tree, changeset)).map(({ path, previous, object, mode }) => (
      { path, from: previous, to: object, mode, lines: edits.get(path) }
    )),
    files: Object.fromEntries([...chain].map(([name, content]) => [name, contentHash(textOf(content))])),
    journal: contentHash(journal),
  };
  await feature.record(sealed);

  const entry = { v: FORMAT_VERSION, at: new Date().toISOString(), ...sealed } as const;
  if (chain.size > 0) {
    chain.set(JOURNAL_FILE, journal + formatJournal([entry]));
    const target = join(dir, chainFolder(id));
    if (target === feature.folder) feature.standIn(documents);
    else remove(target);
  }
  const files: Files = new Map([...chain].map(([name, content]) => [chainFolder(id) + name, content]));
  files.set(
    recordPath(id),
    await sealEnvelope(statementOf(facts, entries, documents, entry), await signingKey()),
  );
  for (const [path, content] of files) writeAtomic(join(dir, path), content);
  return [...files.keys()];
}

/** Assembled aside, since the open feature's own folder is still being kept up to date. */
async function readableChain(feature: Feature, { facts, entries, documents }: Committable): Promise<Files> {
  const draft = join(feature.dir, "sealing");
  remove(draft);
  for (const [name, content] of read(feature.folder)) {
    if (name === JOURNAL_FILE || feature.documents().has(name)) continue;
    writeAtomic(join(draft, name), await fitFile(feature, content));
  }
  for (const [name, text] of documents) writeAtomic(join(draft, name), text);
  new ViewWriter(draft).writeLast(facts, entries);
  const files = read(draft);
  remove(draft);
  return files;
}

function read(folder: string): Map<string, Uint8Array> {
  return new Map(filesUnder(folder).map((name) => [name, Deno.readFileSync(join(folder, name))]));
}

function textOf(content: Uint8Array | string): string {
  return typeof content === "string" ? content : new TextDecoder().decode(content);
}

/** Any file that is no document, such as a run's log. One that is not text stays as it is. */
async function fitFile({ project, id }: Feature, content: Uint8Array): Promise<Uint8Array | string> {
  if (content.includes(0)) return content;
  const text = textOf(content);
  const fit = await fitToCommit(project, text, [id]);
  return fit === text ? content : fit;
}
