// Reads a feature's chain out of a commit, and checks it against itself. Nothing but git is consulted.
import { CONTRACTS, parseChain } from "../../store/documents.ts";
import { JOURNAL_FILE, parseJournal } from "../../core/documents/journal.ts";
import { contentHash } from "../../core/documents/signature.ts";
import { fitToCommit } from "../../tools/secrets/fit_to_commit.ts";
import { type Bypass, bypassesIn } from "../../core/bypasses.ts";
import { chainFolder, DRAFTS } from "../../core/chain.ts";
import { HarnessError } from "../../core/error.ts";
import type { EntryOf } from "../../core/events.ts";
import { type BrokenLink, brokenLinks } from "../../core/evidence.ts";
import type { Facts } from "../../core/facts.ts";
import { normalizeText } from "../../core/text.ts";
import type { Snapshots } from "../../exec/git/snapshots.ts";
import { factsFrom } from "../feature/feature.ts";
import type { Project } from "../feature/project.ts";

export interface SealedRecord {
  broken: BrokenLink[];
  bypasses: Bypass[];
  /** Absent if the journal cannot be read at all. */
  sealed?: { facts: Facts; seal: EntryOf<"sealed"> };
}

export async function readRecord(
  project: Project,
  snapshots: Snapshots,
  commit: string,
  id: string,
): Promise<SealedRecord> {
  const folder = chainFolder(id);
  const tree = await snapshots.tree(commit, [folder]);
  const files = new Map(
    [...await tree.read(tree.paths)].map(([path, text]) => [path.slice(folder.length), text]),
  );
  const journal = normalizeText(files.get(JOURNAL_FILE) ?? "");
  files.delete(JOURNAL_FILE);
  try {
    const entries = parseJournal(journal.split("\n"), folder + JOURNAL_FILE);
    const seal = entries.at(-1);
    if (seal?.type !== "sealed") {
      throw new HarnessError("refusal", `${folder}${JOURNAL_FILE} is missing or has no seal`);
    }
    const drafts: string[] = Object.values(DRAFTS);
    const documents = new Map(
      [...files].filter(([name]) => drafts.includes(name) || name.startsWith(CONTRACTS)),
    );
    const facts = factsFrom(project, id, entries, parseChain(documents));
    const broken = [...unsealed(folder, files, journal, seal), ...brokenLinks(facts, entries, seal)];
    await restoreCommands(project, facts);
    return { broken, bypasses: bypassesIn(entries), sealed: { facts, seal } };
  } catch (error) {
    if (!(error instanceof HarnessError)) throw error;
    return { broken: [{ link: "journal", detail: error.message }], bypasses: [] };
  }
}

/** A command that was redacted could not be run again. The config may have it whole. */
async function restoreCommands(project: Project, { progress: { approval } }: Facts): Promise<void> {
  if (!approval) return;
  const { checks = {}, workspace: { setup = "" } } = project.config;
  const recorded = [approval.setup ?? "", ...approval.checks.map(({ command }) => command)];
  const whole = [setup, ...Object.values(checks).map(({ command }) => command)]
    .filter((command) => command && !recorded.includes(command));
  if (whole.length === 0) return;
  const fit = await fitToCommit(project, whole);
  const restored = (command: string): string => whole[fit.indexOf(command)] ?? command;
  for (const check of approval.checks) check.command = restored(check.command);
  approval.setup &&= restored(approval.setup);
}

/** The seal names the content of every other file, and of the journal up to itself. */
function unsealed(
  folder: string,
  files: Map<string, string>,
  journal: string,
  seal: EntryOf<"sealed">,
): BrokenLink[] {
  const before = journal.slice(0, journal.trimEnd().lastIndexOf("\n") + 1);
  const changed = [...new Set([...files.keys(), ...Object.keys(seal.files)])].flatMap(
    (name): BrokenLink[] => {
      const text = files.get(name);
      if (text !== undefined && contentHash(text) === seal.files[name]) return [];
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
