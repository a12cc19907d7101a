// Makes the chain that a commit carries: the documents, the final views, the outcome, and the journal with its seal.
import { join } from "node:path";
import { filesUnder } from "../../store/documents.ts";
import { formatJournal, JOURNAL_FILE, stamp } from "../../core/documents/journal.ts";
import { formatJson } from "../../core/documents/json_file.ts";
import { contentHash } from "../../core/documents/signature.ts";
import { ViewWriter } from "../../views/view_writer.ts";
import { fitToCommit } from "../../tools/secrets/fit_to_commit.ts";
import { chainFolder, OUTCOME_PAGE } from "../../core/chain.ts";
import type { EventOf } from "../../core/events.ts";
import { outcomeOf, renderOutcome } from "../../views/outcome.ts";
import { remove, writeAtomic } from "../../exec/system/files.ts";
import type { Feature } from "../feature/feature.ts";
import { committable } from "../feature/committable.ts";

/** Puts the sealed chain into the checkout at `dir`. Returns its files, by their paths from there. */
export async function seal(
  feature: Feature,
  changeset: string,
  dir: string,
): Promise<Map<string, Uint8Array | string>> {
  const { id, snapshots } = feature;
  const { facts, entries, documents } = await committable(feature);
  const { base } = facts.progress;
  const originals = feature.documents();

  // Assembled aside, since the open feature's own folder is still being kept up to date.
  const draft = join(feature.dir, "sealing");
  remove(draft);
  for (const [name, content] of read(feature.folder)) {
    if (name === JOURNAL_FILE || originals.has(name)) continue;
    writeAtomic(join(draft, name), await fitFile(feature, content));
  }
  for (const [name, text] of documents) writeAtomic(join(draft, name), text);
  new ViewWriter(draft).write(facts, { sealed: true });
  const outcome = outcomeOf(facts, entries);
  writeAtomic(join(draft, OUTCOME_PAGE), renderOutcome(outcome));
  writeAtomic(join(draft, "outcome.json"), formatJson(outcome));
  const files = read(draft);
  remove(draft);

  const journal = formatJournal(entries);
  const sealed: EventOf<"sealed"> = {
    type: "sealed",
    changeset,
    changes: (await snapshots.changes(base.tree, changeset)).map(({ path, previous, object }) => ({
      path,
      from: previous,
      to: object,
    })),
    files: Object.fromEntries(
      [...files].map(([name, content]) => [name, contentHash(new TextDecoder().decode(content))]),
    ),
    journal: contentHash(journal),
  };
  await feature.record(sealed);

  const all = [...files, [JOURNAL_FILE, journal + formatJournal(stamp([sealed]))] as const];
  const target = join(dir, chainFolder(id));
  if (target === feature.folder) feature.standIn(documents);
  else remove(target);
  for (const [name, content] of all) writeAtomic(join(target, name), content);
  return new Map(all.map(([name, content]) => [chainFolder(id) + name, content]));
}

function read(folder: string): Map<string, Uint8Array> {
  return new Map(filesUnder(folder).map((name) => [name, Deno.readFileSync(join(folder, name))]));
}

/** Any file that is no document, such as a run's log. One that is not text stays as it is. */
async function fitFile({ project, id }: Feature, content: Uint8Array): Promise<Uint8Array | string> {
  if (content.includes(0)) return content;
  const text = new TextDecoder().decode(content);
  const fit = await fitToCommit(project, text, [id]);
  return fit === text ? content : fit;
}
