// Reads a feature's record out of a commit, and checks it against itself. Nothing but git is consulted.
import { type Bypass, bypassesIn } from "../../core/bypasses.ts";
import { chainFolder, DRAFTS, recordPath } from "../../core/chain.ts";
import { JOURNAL_FILE, parseJournal } from "../../core/documents/journal.ts";
import { contentHash } from "../../core/documents/signature.ts";
import { HarnessError } from "../../core/error.ts";
import type { Entry, EntryOf } from "../../core/events.ts";
import { type BrokenLink, brokenLinks } from "../../core/evidence.ts";
import type { Facts } from "../../core/facts.ts";
import { statementSchema } from "../../core/record.ts";
import { normalizeText } from "../../core/text.ts";
import type { Snapshots } from "../../exec/git/snapshots.ts";
import { CONTRACTS, type Documents, parseChain } from "../../store/documents.ts";
import { openEnvelope } from "../../tools/attestation/envelope.ts";
import { factsFrom } from "./feature.ts";
import type { Project } from "./project.ts";

export interface Contents {
  entries: Entry[];
  documents: Documents;
  bypasses: Bypass[];
  /** Those that have signed it. Undefined for the plain files with which format version 1 began. */
  keys?: string[];
}

export type Sealed = Contents & { facts: Facts; seal: EntryOf<"sealed"> };

export interface SealedRecord {
  broken: BrokenLink[];
  /** Absent if it cannot be read at all. */
  sealed?: Sealed;
}

export async function readRecord(
  project: Project,
  snapshots: Snapshots,
  commit: string,
  id: string,
): Promise<SealedRecord> {
  const [folder, path] = [chainFolder(id), recordPath(id)];
  const tree = await snapshots.tree(commit, [folder, path]);
  const texts = await tree.read(tree.paths);
  const envelope = texts.get(path);
  const files = new Map(
    [...texts].flatMap(([each, text]) => each === path ? [] : [[each.slice(folder.length), text]]),
  );
  try {
    const contents = envelope === undefined ? plainContents(id, files) : await signedContents(id, envelope);
    const { entries, documents, keys } = contents;
    const seal = entries.at(-1);
    if (seal?.type !== "sealed") {
      throw new HarnessError("refusal", `${folder}${JOURNAL_FILE} is missing or has no seal`);
    }
    const facts = factsFrom(project, id, entries, parseChain(documents));
    const broken: BrokenLink[] = [
      ...keys?.length === 0
        ? [{ link: "signature", detail: `${path} was changed after it was signed` } as const]
        : [],
      ...keys && Object.keys(seal.files).length === 0 ? [] : unsealed(folder, files, seal),
      ...brokenLinks(facts, entries, seal),
    ];
    return { broken, sealed: { ...contents, facts, seal } };
  } catch (error) {
    if (!(error instanceof HarnessError)) throw error;
    return { broken: [{ link: envelope === undefined ? "journal" : "record", detail: error.message }] };
  }
}

export async function signedContents(id: string, envelope: string): Promise<Contents> {
  const opened = await openEnvelope(envelope).catch(() => undefined);
  const predicate = statementSchema.safeParse(opened?.statement).data?.predicate;
  if (!opened || predicate?.feature !== id) {
    throw new HarnessError(
      "operational",
      `${recordPath(id)} is not a record of ${id} that this release can read`,
      {
        hint: "Restore it from the feature's commit, or upgrade agent-harness",
      },
    );
  }
  const { journal, documents, bypasses } = predicate;
  return {
    entries: parseJournal(journal.map((entry) => JSON.stringify(entry)), recordPath(id)),
    documents: new Map(Object.entries(documents)),
    bypasses,
    keys: opened.keys,
  };
}

function plainContents(id: string, files: Map<string, string>): Contents {
  const entries = parseJournal(
    normalizeText(files.get(JOURNAL_FILE) ?? "").split("\n"),
    chainFolder(id) + JOURNAL_FILE,
  );
  const drafts: string[] = Object.values(DRAFTS);
  const documents = new Map(
    [...files].filter(([name]) => drafts.includes(name) || name.startsWith(CONTRACTS)),
  );
  return { entries, documents, bypasses: bypassesIn(entries) };
}

/** The seal names the content of every other file, and of the journal up to itself. */
function unsealed(folder: string, files: Map<string, string>, seal: EntryOf<"sealed">): BrokenLink[] {
  const journal = normalizeText(files.get(JOURNAL_FILE) ?? "");
  const before = journal.slice(0, journal.trimEnd().lastIndexOf("\n") + 1);
  const changed = [...new Set([...files.keys(), ...Object.keys(seal.files)])].flatMap(
    (name): BrokenLink[] => {
      const text = files.get(name);
      if (name === JOURNAL_FILE || text !== undefined && contentHash(text) === seal.files[name]) return [];
      const fate = text === undefined ? "removed" : Object.hasOwn(seal.files, name) ? "changed" : "added";
      return [{ link: "chain", detail: `${folder}${name} was ${fate} after the chain was sealed` }];
    },
  );
  if (contentHash(before) === seal.journal) return changed;
  return [
    { link: "journal", detail: `${folder}${JOURNAL_FILE} was changed after it was sealed` },
    ...changed,
  ];
}
