// One feature on disk: its journal, the documents of its chain, and the views that follow from them.
import { join } from "node:path";
import {
  assertStorable,
  type Documents,
  noteStandIns,
  parseChain,
  readDocuments,
  sameDocuments,
  syncDocuments,
} from "../artifacts/documents.ts";
import { Journal, JOURNAL_FILE } from "../artifacts/journal.ts";
import { ledgerPaths } from "../artifacts/queue.ts";
import { signatureOf, signedParts } from "../artifacts/signature.ts";
import { ViewWriter } from "../artifacts/view_writer.ts";
import { branchOf, type Chain, chainFolder } from "../core/chain.ts";
import { HarnessError } from "../core/error.ts";
import type { Entry, Event, EventOf } from "../core/events.ts";
import type { Facts } from "../core/facts.ts";
import { apply, type Progress, startProgress } from "../core/progress.ts";
import { isCheckoutOf } from "../git/repository.ts";
import { Snapshots } from "../git/snapshots.ts";
import { exists, readText, remove, writeAtomic } from "../system/files.ts";
import { lock, tryLock } from "../system/lock.ts";
import type { Project } from "./project.ts";
import { calibrationOf } from "./records/calibration.ts";

/** What a call spent counts even if the feature was abandoned under it. */
const AFTER_CLOSING: Event["type"][] = ["call_ended", "pull_request", "landed", "scripts_ran"];

export function featuresDir({ repository }: Project): string {
  return join(repository.stateDir, "features");
}

export class Feature {
  /** The private folder, under the git directory. */
  readonly dir: string;
  /** The checkout in which the feature was opened, and its `specs/<id>/`. */
  readonly home: string;
  readonly folder: string;
  readonly snapshots: Snapshots;
  readonly journalPath: string;
  /** Hears each entry that is recorded through this object. */
  onEntry?: (entry: Entry, facts: Facts) => void;

  readonly #journal: Journal;
  readonly #views: ViewWriter;
  #documents: Documents | undefined;
  #facts: Facts | undefined;

  constructor(readonly project: Project, readonly id: string) {
    this.dir = join(featuresDir(project), id);
    const home = readText(join(this.dir, "home"));
    this.home = home && isCheckoutOf(project.repository, home) ? home : project.repository.root;
    this.folder = join(this.home, chainFolder(id));
    this.snapshots = new Snapshots(project.repository, join(this.dir, "objects"));
    this.journalPath = join(this.dir, JOURNAL_FILE);
    this.#journal = new Journal(this.journalPath);
    this.#views = new ViewWriter(this.folder);
  }

  get exists(): boolean {
    return exists(this.journalPath);
  }

  get branch(): string {
    return branchOf(this.id, (this.#facts ?? this.facts()).progress.opened.branch);
  }

  /** The paths that no changeset of this feature holds. */
  get ownPaths(): string[] {
    return [chainFolder(this.id), ...ledgerPaths(this.project.config)];
  }

  /** Starts the journal, unless another process just has. It appears whole or not at all. */
  create(events: readonly Event[]): void {
    using _held = this.#lock();
    if (this.exists) return;
    writeAtomic(join(this.dir, "home"), this.home);
    new Journal(`${this.journalPath}.new`).append(events);
    Deno.renameSync(`${this.journalPath}.new`, this.journalPath);
    // A feature that arrives closed is never synced, and its status still needs the documents.
    for (const [name, text] of readDocuments(this.folder)) writeAtomic(join(this.#mirror, name), text);
  }

  /** The facts as they stand now. Their `progress` is shared, and moves on with each later read. */
  facts(): Facts {
    using _held = this.#lock();
    const facts = this.#read();
    if (!facts.progress.closed && this.#views.wiped) this.#views.write(facts);
    return facts;
  }

  /** The documents from which the facts were last read. */
  documents(): Documents {
    if (!this.#documents) this.facts();
    return this.#documents ?? new Map();
  }

  /** To be called before redacted copies take the documents' place in the folder, or they would count as edits. */
  standIn(copies: Documents): void {
    using _held = this.#lock();
    noteStandIns(this.#mirror, copies);
  }

  /** The whole journal. */
  entries(): Entry[] {
    return new Journal(this.journalPath).readNew();
  }

  record(...events: Event[]): Facts {
    return this.update(() => events);
  }

  /** Records what `decide` makes of the facts, with no other writer in between. */
  update(decide: (facts: Facts) => Event[]): Facts {
    using _held = this.#lock();
    const before = this.#read();
    const events = decide(before).filter(({ type }) =>
      !before.progress.closed || AFTER_CLOSING.includes(type)
    );
    const facts = this.#append(events);
    if (!facts.progress.closed) this.#views.write(facts);
    return facts;
  }

  /** Records a sign of life from a running call. These come often, so the chain is left alone. */
  note(event: EventOf<"call_used" | "tool_called">): Facts {
    using _held = this.#lock();
    this.#fold(this.#journal.readNew());
    return this.#append([event]);
  }

  /** Stores documents by their path in the chain, in the order given. Undefined deletes one. */
  writeDocuments(edit: (documents: Documents) => [name: string, text: string | undefined][]): void {
    using _held = this.#lock();
    const edits = edit(this.#syncDocuments(false));
    for (const [name, text = ""] of edits) assertStorable(name, text);
    for (const [name, text] of edits) {
      for (const path of [join(this.folder, name), join(this.#mirror, name)]) {
        if (text === undefined) remove(path);
        else writeAtomic(path, text);
      }
    }
    this.#facts &&= { ...this.#facts, ...this.#parse(readDocuments(this.#mirror), this.#facts.progress) };
  }

  /** The right to run this feature's steps, or undefined if another process has it. */
  lease(): Disposable | undefined {
    using _held = this.#lock();
    return tryLock(join(this.dir, "lease"));
  }

  get isLeased(): boolean {
    // Under the lock, or this look would make a loop think that the feature is taken.
    using _held = this.#lock();
    using probe = tryLock(join(this.dir, "lease"));
    return probe === undefined;
  }

  /** Where a running agent or check shows what it is doing. */
  liveLog(name: string): string {
    return join(this.dir, "live", `${name}.log`);
  }

  get #mirror(): string {
    return join(this.dir, "chain");
  }

  #lock(): Disposable {
    return lock(join(this.dir, "lock"));
  }

  #append(events: Event[]): Facts {
    if (events.length > 0) this.#journal.append(events);
    const entries = this.#journal.readNew();
    const facts = this.#fold(entries);
    for (const entry of entries) this.onEntry?.(entry, facts);
    return facts;
  }

  #read(): Facts {
    const facts = this.#fold(this.#journal.readNew());
    const known = this.#documents;
    const documents = this.#syncDocuments(facts.progress.closed !== undefined);
    if (known && sameDocuments(known, documents)) return facts;
    return this.#facts = { ...facts, ...this.#parse(documents, facts.progress) };
  }

  #fold(entries: Entry[]): Facts {
    const known = this.#facts;
    if (!known) return this.#facts = factsFrom(this.project, this.id, entries, { contracts: {} });
    for (const entry of entries) apply(known.progress, entry);
    // The checks that are detected on the base are signed too, and the track says which documents are.
    const isStale = entries.some(({ type }) => type === "based" || type === "track_chosen");
    return this.#facts = isStale ? { ...known, signature: signatureOf(signedParts(known)) } : known;
  }

  #syncDocuments(closed: boolean): Documents {
    const mirrored = readDocuments(this.#mirror);
    return closed ? mirrored : syncDocuments(this.folder, this.#mirror, mirrored);
  }

  #parse(documents: Documents, progress: Progress): Pick<Facts, "chain" | "signature"> {
    this.#documents = documents;
    const chain = parseChain(documents);
    return { chain, signature: signatureOf(signedParts({ chain, config: this.project.config, progress })) };
  }
}

/** The facts that follow from a whole journal. */
export function factsFrom(project: Project, id: string, entries: Entry[], chain: Chain): Facts {
  const [opened, based, ...rest] = entries;
  if (opened?.type !== "opened" || based?.type !== "based") {
    throw new HarnessError("operational", `The journal of ${id} has lost its first lines`, {
      hint: "Queue the request again under another id",
    });
  }
  const progress = startProgress(opened, based);
  for (const entry of rest) apply(progress, entry);
  const { config } = project;
  const signature = signatureOf(signedParts({ chain, config, progress }));
  return { id, config, chain, progress, signature, calibration: calibrationOf(project) };
}
