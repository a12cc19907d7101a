// One feature: its journal, and the facts and files that follow from it. Only `update` appends to that journal.
import { join } from "node:path";
import { branchOf, type Chain, chainFolder, recordPath } from "../../core/chain.ts";
import { JOURNAL_FILE, parseJournal, stamp } from "../../core/documents/journal.ts";
import { signatureOf, signedParts } from "../../core/documents/signature.ts";
import { HarnessError } from "../../core/error.ts";
import type { Entry, Event, EventOf } from "../../core/events.ts";
import type { Facts } from "../../core/facts.ts";
import { apply, type Progress, startProgress } from "../../core/progress.ts";
import { exclude } from "../../exec/git/exclude.ts";
import { isCheckoutOf } from "../../exec/git/repository.ts";
import { Snapshots } from "../../exec/git/snapshots.ts";
import { readText, writeAtomic } from "../../exec/system/files.ts";
import { awaitLock } from "../../exec/system/lock.ts";
import { type DocumentEdits, DocumentFiles, withEdits } from "../../store/document_files.ts";
import {
  assertStorable,
  type Documents,
  parseChain,
  readDocuments,
  sameDocuments,
} from "../../store/documents.ts";
import { ledgerPaths } from "../../store/queue_file.ts";
import type { Lease } from "../../store/store.ts";
import { ViewWriter } from "../../views/view_writer.ts";
import { calibrationOf } from "./calibration.ts";
import { activeRoot } from "./binding.ts";
import { keepSummary } from "./kept_summary.ts";
import type { Project } from "./project.ts";

/** What a call spent and wrote counts even if the feature was abandoned under it. */
const AFTER_CLOSING: Event["type"][] = [
  "call_ended",
  "worked",
  "pull_request",
  "landing_wanted",
  "landed",
  "undone",
  "abandoned",
  "scripts_ran",
];

export function featuresDir({ repository }: Project): string {
  return join(repository.stateDir, "features");
}

/** The paths that no changeset of this feature holds. */
export function ownPathsOf({ config }: Project, id: string): string[] {
  return [chainFolder(id), recordPath(id), ...ledgerPaths(config)];
}

export function openFeature(project: Project, id: string): Promise<Feature> {
  return new Feature(project, id).refresh();
}

export class Feature {
  /** What this machine keeps for it, under the git directory. */
  readonly dir: string;
  /** The checkout in which the feature was opened, and its `specs/<id>/`. */
  readonly home: string;
  readonly folder: string;
  readonly snapshots: Snapshots;
  /** Hears each entry that is recorded through this object. */
  onEntry?: (entry: Entry, facts: Facts) => void;
  readonly #views: ViewWriter;
  readonly #files: DocumentFiles;
  #entries: Entry[] = [];
  #position = 0;
  /** The documents as the journal has them, and with the edits that it has yet to hear of. */
  #stored: Documents = new Map();
  #documents: Documents | undefined;
  #facts: Facts | undefined;
  #turn: Promise<unknown> = Promise.resolve();

  constructor(readonly project: Project, readonly id: string) {
    const { repository } = project;
    this.dir = join(featuresDir(project), id);
    const home = readText(join(this.dir, "home"));
    this.home = home && isCheckoutOf(repository, home) ? home : repository.root;
    this.folder = join(this.home, chainFolder(id));
    this.snapshots = new Snapshots(repository, join(this.dir, "objects"), () => project.team?.receive(this));
    this.#views = new ViewWriter(this.folder);
    this.#files = new DocumentFiles(this.folder, join(this.dir, "chain"));
  }

  /** Whether it has a journal in the store. */
  get exists(): boolean {
    return this.#position > 0;
  }

  get branch(): string {
    return branchOf(this.id, this.facts().progress.opened.branch);
  }

  get ownPaths(): string[] {
    return ownPathsOf(this.project, this.id);
  }

  /** As of the last `refresh` or `update`. Their `progress` is shared, and moves on with each later one. */
  facts(): Facts {
    return this.#facts ?? factsFrom(this.project, this.id, [], { contracts: {} });
  }

  entries(): readonly Entry[] {
    return this.#entries;
  }

  documents(): Documents {
    return this.#documents ?? new Map();
  }

  /** Catches up with other processes, and with a person's edits. It writes nothing. */
  refresh(): Promise<this> {
    return this.#inTurn(async () => {
      await this.#readJournal();
      if (this.exists) this.#see(withEdits(this.#stored, this.#edits()));
      return this;
    });
  }

  /** Lets a feature that has no journal here be looked at as if it had this one. */
  assume(entries: Entry[], documents: Documents): this {
    [this.#entries, this.#documents] = [entries, documents];
    this.#facts = factsFrom(this.project, this.id, entries, parseChain(documents));
    return this;
  }

  /** Starts the journal, unless another process just has. The documents are those in its folder. */
  async create(events: readonly Event[], documents = readDocuments(this.folder)): Promise<void> {
    writeAtomic(join(this.dir, "home"), this.home);
    const entries = stamp([...events, ...await this.asEvents([...documents])]);
    [this.#entries, this.#documents, this.#facts] = [[], undefined, undefined];
    await this.project.team?.send(this, entries);
    const isFirst = await this.project.store.append(
      this.id,
      0,
      entries.map((entry) => JSON.stringify(entry)),
    );
    // No lock keeps two machines from choosing one id.
    if (!isFirst && this.project.team) {
      throw new HarnessError("operational", `Another machine has just opened a feature named ${this.id}`, {
        hint: "Run the command again",
      });
    }
    await this.record();
  }

  record(...events: Event[]): Promise<Facts> {
    return this.update(() => events);
  }

  /** Records what `decide` makes of the facts. If another writer gets in first, it is asked again. */
  async update(decide: (facts: Facts) => Event[] | Promise<Event[]>): Promise<Facts> {
    let events: Event[] = [];
    await this.#inTurn(async () => {
      // The store needs no such lock. It keeps this machine's files in the order of the journal.
      using _held = await awaitLock(join(this.dir, "files.lock"));
      do {
        await this.#takeInEdits();
        const facts = this.facts();
        events = (await decide(facts)).filter(({ type }, _, [first]) =>
          !facts.progress.closed || AFTER_CLOSING.includes(type) || first?.type === "reopened"
        );
      } while (!await this.#append(events));
      const written = events.flatMap((event) => event.type === "document" ? [event.name] : []);
      if (written.length > 0) this.#writeFiles(written);
      this.#see(this.#stored);
      if (!this.facts().progress.closed) this.#views.write(this.facts());
      if (!this.project.team) await keepSummary(this, this.facts(), () => this.#isCurrent());
    });
    if (events.some((event) => event.type === "landed" && event.commit)) {
      await this.project.onLanded?.(this.id);
    }
    return this.facts();
  }

  /** Records a sign of life from a running call. These come often, so the files are left alone. */
  note(event: EventOf<"call_used" | "tool_called">): Promise<Facts> {
    return this.#inTurn(async () => {
      do await this.#readJournal(); while (!await this.#append([event]));
      return this.facts();
    });
  }

  /** The lines that make these edits, for `update` to record with whatever rests on them. */
  asEvents(edits: DocumentEdits): Promise<Event[]> {
    for (const [name, text = ""] of edits) assertStorable(name, text);
    return Promise.all(edits.map(async ([name, text]): Promise<Event> => ({
      type: "document",
      name,
      blob: text === undefined ? null : await this.project.store.putBlob(this.id, text),
    })));
  }

  /** The facts as these edits would leave them. */
  factsWith(edits: DocumentEdits): Facts {
    return this.#factsFor(withEdits(this.documents(), edits));
  }

  /** Puts redacted copies in the documents' place, for a commit made by hand. They do not count as edits. */
  standIn(copies: Documents): void {
    this.#files.write(copies);
  }

  /** Writes the documents that another machine has stored, for a person here to read and edit. */
  async showDocuments(): Promise<void> {
    using _held = await awaitLock(join(this.dir, "files.lock"));
    await this.#readJournal();
    if (!this.facts().progress.closed) exclude(this.project.repository, this.ownPaths);
    this.#writeFiles();
  }

  /** The right to run this feature's steps, or undefined if another process has it. */
  lease(): Promise<Lease | undefined> {
    return this.project.store.lease(this.id);
  }

  isLeased(): Promise<boolean> {
    return this.project.store.isLeased(this.id);
  }

  /** The checkout in which it is active. Of one on another machine, only the journal tells. */
  get activeIn(): string | undefined {
    const { activated, closed } = this.facts().progress;
    const isElsewhere = this.project.team && activated && !closed;
    return activeRoot(this.dir) ?? (isElsewhere ? `the checkout of ${activated.by}` : undefined);
  }

  /** Where a running agent or check shows what it is doing. */
  liveLog(name: string): string {
    return join(this.dir, "live", `${name}.log`);
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const done = this.#turn.then(work);
    this.#turn = done.catch(() => {});
    return done;
  }

  async #takeInEdits(): Promise<void> {
    do {
      await this.#readJournal();
    } while (!await this.#append(await this.asEvents(this.#edits())));
    this.#see(this.#stored);
    this.#writeFiles();
  }

  async #isCurrent(): Promise<boolean> {
    return (await this.project.store.read(this.id, this.#position)).length === 0 &&
      this.#edits().length === 0;
  }

  #edits(): DocumentEdits {
    // A stored feature may have its documents beside the journal, and not in it.
    const earlier = this.#stored.size === 0 ? [...this.#files.lastSeen()] : [];
    const edits = this.facts().progress.closed ? [] : this.#files.edits();
    return [...new Map([...earlier, ...edits])].filter(([name, text]) => this.#stored.get(name) !== text);
  }

  #writeFiles(overruled: string[] = []): void {
    if (!this.facts().progress.closed) this.#files.write(this.#stored, overruled);
  }

  async #append(events: Event[]): Promise<boolean> {
    if (events.length === 0) return true;
    await this.project.team?.send(this, events);
    const lines = stamp(events).map((entry) => JSON.stringify(entry));
    if (!await this.project.store.append(this.id, this.#position, lines)) return false;
    for (const entry of await this.#fold(lines)) this.onEntry?.(entry, this.facts());
    return true;
  }

  async #readJournal(): Promise<void> {
    await this.#fold(await this.project.store.read(this.id, this.#position));
  }

  async #fold(lines: string[]): Promise<Entry[]> {
    if (lines.length === 0) return [];
    const entries = parseJournal(lines, join(this.dir, JOURNAL_FILE), this.#position);
    const blobs = new Map(
      entries.flatMap((entry) => entry.type === "document" ? [[entry.name, entry.blob]] : []),
    );
    const edits: DocumentEdits = [];
    for (const [name, blob] of blobs) {
      edits.push([name, blob ? await this.project.store.getBlob(this.id, blob) : undefined]);
    }

    const known = this.exists ? this.#facts : undefined;
    if (!known) [this.#entries, this.#documents] = [[], undefined];
    for (const entry of known ? entries : []) apply(this.facts().progress, entry);
    this.#facts = known ?? factsFrom(this.project, this.id, entries, { contracts: {} });
    this.#entries = this.#entries.concat(entries);
    this.#position += lines.length;
    this.#stored = withEdits(this.#stored, edits);
    // The checks that are detected on the base are signed too, and the track says which documents are.
    if (known && entries.some(({ type }) => type === "based" || type === "track_chosen")) {
      this.#facts = { ...known, signature: signatureOf(signedParts(known)) };
    }
    return entries;
  }

  #see(documents: Documents): void {
    if (this.#documents && sameDocuments(this.#documents, documents)) return;
    this.#documents = documents;
    this.#facts = this.#factsFor(documents);
  }

  #factsFor(documents: Documents): Facts {
    const facts = { ...this.facts(), chain: parseChain(documents) };
    return { ...facts, signature: signatureOf(signedParts(facts)) };
  }
}

/** The facts that follow from a whole journal. */
export function factsFrom(project: Project, id: string, entries: readonly Entry[], chain: Chain): Facts {
  const [progress, { config }] = [progressFrom(id, entries), project];
  const signature = signatureOf(signedParts({ chain, config, progress }));
  return { id, config, chain, progress, signature, calibration: calibrationOf(project) };
}

export function progressFrom(id: string, entries: readonly Entry[]): Progress {
  const [opened, based, ...rest] = entries;
  if (opened?.type !== "opened" || based?.type !== "based") {
    throw new HarnessError("operational", `The journal of ${id} has lost its first lines`, {
      hint: "Queue the request again under another id",
    });
  }
  const progress = startProgress(opened, based);
  for (const entry of rest) apply(progress, entry);
  return progress;
}
