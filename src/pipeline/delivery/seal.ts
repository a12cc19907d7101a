// Makes the chain that a commit carries: the documents, the final views, the outcome, and the journal with its seal.
import { join } from "node:path";
import { filesUnder } from "../../artifacts/documents.ts";
import { formatJournal, JOURNAL_FILE, stamp } from "../../artifacts/journal.ts";
import { formatJson } from "../../artifacts/json_file.ts";
import { contentHash } from "../../artifacts/signature.ts";
import { ViewWriter } from "../../artifacts/view_writer.ts";
import { knownSecrets } from "../../audit/known_secrets.ts";
import { redact, redactDeep } from "../../audit/redact.ts";
import { chainFolder, OUTCOME_PAGE } from "../../core/chain.ts";
import type { Entry, EventOf } from "../../core/events.ts";
import { outcomeOf, renderOutcome } from "../../core/outcome.ts";
import { remove, writeAtomic } from "../../system/files.ts";
import { factsFrom, type Feature } from "../feature.ts";

const QUOTING = [
  "commit_refused",
  "confirmation",
  "discussed",
  "gated",
  "noted",
  "parked",
  "reply_refused",
  "stalled",
  "task_committed",
  "waiting",
  "warned",
];

/** Puts the sealed chain into the checkout at `dir`. Returns its files, by their paths from there. */
export async function seal(
  feature: Feature,
  changeset: string,
  dir: string,
): Promise<Map<string, Uint8Array | string>> {
  const { id, project, snapshots } = feature;
  const { chain, progress: { base } } = feature.facts();
  const entries = await withoutSecrets(feature);
  const facts = factsFrom(project, id, entries, chain);

  // Assembled aside, since the open feature's own folder is still being kept up to date.
  const draft = join(feature.dir, "sealing");
  remove(draft);
  for (const [name, content] of read(feature.folder)) {
    if (name !== JOURNAL_FILE) writeAtomic(join(draft, name), content);
  }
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
  feature.record(sealed);

  const all = [...files, [JOURNAL_FILE, journal + formatJournal(stamp([sealed]))] as const];
  const target = join(dir, chainFolder(id));
  if (target !== feature.folder) remove(target);
  for (const [name, content] of all) writeAtomic(join(target, name), content);
  return new Map(all.map(([name, content]) => [chainFolder(id) + name, content]));
}

function read(folder: string): Map<string, Uint8Array> {
  return new Map(filesUnder(folder).map((name) => [name, Deno.readFileSync(join(folder, name))]));
}

/** What agents and checks have printed is about to be committed. Commands and hashes must stay as they are. */
async function withoutSecrets(feature: Feature): Promise<Entry[]> {
  const secrets = knownSecrets(feature.project);
  const scrub = async <T extends { output: string }>(results: T[]): Promise<T[]> =>
    await Promise.all(
      results.map(async (result) => ({ ...result, output: await redact(result.output, secrets) })),
    );
  const entries: Entry[] = [];
  for (const entry of feature.entries()) {
    const isQuoting = QUOTING.includes(entry.type) ||
      (entry.type === "judged" && entry.verdict.findings.length > 0) ||
      (entry.type === "worked" && entry.denied.length > 0);
    entries.push(
      entry.type === "checked"
        ? { ...entry, results: await scrub(entry.results), proofs: entry.proofs && await scrub(entry.proofs) }
        : entry.type === "scripts_ran"
        ? { ...entry, results: await scrub(entry.results) }
        : isQuoting
        ? await redactDeep(entry, secrets)
        : entry,
    );
  }
  return entries;
}
