// Every feature of a project as it now stands, whichever process is changing it.
import { join } from "node:path";
import { DRAFTS } from "../../core/chain.ts";
import { messageOf } from "../../core/error.ts";
import type { Facts } from "../../core/facts.ts";
import { currentBranch } from "../../exec/git/commit.ts";
import { stampOf } from "../../exec/system/files.ts";
import { CONTRACTS } from "../../store/documents.ts";
import { CONFIG_FILE } from "../../tools/project/config.ts";
import type { Trace } from "../../views/traces/span.ts";
import { featureIds, readFeature } from "../catalog.ts";
import { activeRoot } from "../feature/binding.ts";
import { calibrationOf } from "../feature/calibration.ts";
import { isInCheckout } from "../feature/elsewhere.ts";
import { Feature } from "../feature/feature.ts";
import { type Project, refreshConfig } from "../feature/project.ts";
import { readQueue } from "../feature/queue.ts";
import { runningLoops } from "../presence.ts";
import { type FeatureStatus, statusFrom } from "../status.ts";
import { traceFrom } from "../traces/traces.ts";
import { type FeatureHandle, handleOf } from "./feature_handle.ts";
import { difference } from "./reading.ts";

/** A feature as last read. It is replaced whenever the feature changes. */
export interface Card {
  id: string;
  feature: FeatureHandle;
  facts: Facts;
  status: FeatureStatus;
  queued: boolean;
  /** The checkout in which a client's session runs the feature, if one does. */
  activeIn?: string;
  trace(): Trace;
  /** What has changed since it was signed. */
  difference: string;
}

/** A long list is read in slices, between which frames are drawn and keys are heard. */
const SLICE_MS = 40;
/** How many quiet features are looked at in one refresh. A busy one is looked at in each. */
const QUIET_LOOKS = 10;

export function openBoard(project: Project): Board {
  return new Board(project);
}

/** Makes what a loop's own view shows of a feature that it is running. */
export function glances(project: Project): (facts: Facts) => Pick<Card, "feature" | "facts" | "status"> {
  return (facts) => ({
    feature: handleOf(new Feature(project, facts.id)),
    facts,
    status: statusFrom(facts, { running: true, queued: true }),
  });
}

export class Board implements Disposable {
  /** Open features in the queue's order, then closed ones, the latest first. */
  ids: string[] = [];
  loops: number[] = [];
  paused = false;
  /** Why the config or the queue cannot be read. What was last read stays on show. */
  error: string | undefined;
  /** Why single features cannot be read. */
  readonly errors = new Map<string, string>();

  readonly #cards = new Map<string, Card>();
  readonly #features = new Map<string, Feature>();
  readonly #watch: Disposable;
  #isListStale = true;
  readonly #stamps = new Map<string, string>();
  readonly #stale = new Set<string>();
  #queued = new Map<string, string>();
  #head: string | undefined;
  #turn = 0;

  constructor(private readonly project: Project) {
    this.#moved(CONFIG_FILE, [this.#inCheckout(CONFIG_FILE)]);
    this.#watch = project.store.watch((journal) => {
      // Any other journal is the queue's, or a new feature's.
      if (journal === undefined || !this.ids.includes(journal)) this.#isListStale = true;
      for (const id of this.ids) if (id === (journal ?? id)) this.#stale.add(id);
    });
  }

  [Symbol.dispose](): void {
    this.#watch[Symbol.dispose]();
  }

  get cards(): Card[] {
    return this.ids.flatMap((id) => this.#cards.get(id) ?? []);
  }

  get calibration(): ReturnType<typeof calibrationOf> {
    return calibrationOf(this.project);
  }

  get isLoading(): boolean {
    return this.#stale.size > 0;
  }

  card(id: string | undefined): Card | undefined {
    return id === undefined ? undefined : this.#cards.get(id);
  }

  /** Reads what has changed, and says whether anything had. `watched` is looked at for certain. */
  async refresh(watched?: string): Promise<boolean> {
    const listed = await this.#refreshList();
    const open = this.cards.filter(({ id, facts }) => !facts.progress.closed || id === watched);
    const share = this.#turn++ % Math.ceil(open.length / QUIET_LOOKS);
    for (const [index, card] of open.entries()) {
      const running = card.status.status === "running";
      const due = running || card.activeIn || card.id === watched ||
        Math.floor(index / QUIET_LOOKS) === share;
      if (
        due &&
        (this.#moved(card.id, documentsOf(card.feature, card.facts)) || await this.#holderChanged(card))
      ) {
        this.#stale.add(card.id);
      }
    }
    // A loop takes a lease before it writes anything, as while it sets up a workspace.
    const first = this.loops.length > 0 ? open.find(({ status }) => status.status === "pending") : undefined;
    if (first && await this.project.store.isLeased(first.id)) this.#stale.add(first.id);

    const due = new Set([...watched && this.#stale.has(watched) ? [watched] : [], ...this.#stale]);
    if (listed || watched && due.has(watched)) this.#head = await currentBranch(this.project.repository.root);
    const deadline = performance.now() + SLICE_MS;
    for (const id of due) {
      await this.read(id);
      if (performance.now() > deadline) break;
    }
    return listed || due.size > 0;
  }

  async read(id: string): Promise<void> {
    this.#stale.delete(id);
    try {
      const kept = this.#features.get(id);
      // Stamped before it is read, so that an edit in between is not missed.
      this.#moved(id, documentsOf(kept ?? new Feature(this.project, id), kept?.facts()));
      const feature = await (kept?.exists ? kept.refresh() : readFeature(this.project, id));
      this.#features.set(id, feature);
      const facts = feature.facts();
      const running = !facts.progress.closed && await feature.isLeased();
      const inPlace = activeRoot(feature.dir) !== undefined;
      const merged = facts.progress.closed && isInCheckout(feature.home, id);
      if (this.project.team && facts.progress.parked) await feature.showDocuments();
      const worker = facts.progress.closed
        ? undefined
        : await this.project.team?.workerOf(feature, inPlace ? undefined : feature.activeIn);
      const status = statusFrom(facts, {
        worker,
        running: running || !!worker,
        inPlace,
        merged,
        queued: this.#queued.has(id),
        head: this.#head,
      });
      let trace: Trace | undefined;
      this.#cards.set(id, {
        id,
        feature: handleOf(feature),
        trace: () => trace ??= traceFrom(feature, status.status === "running").trace,
        facts,
        status,
        queued: this.#queued.has(id),
        difference: await difference(feature),
        activeIn: facts.progress.closed ? undefined : activeRoot(feature.dir),
      });
      this.errors.delete(id);
    } catch (error) {
      this.errors.set(id, messageOf(error));
    }
  }

  async #refreshList(): Promise<boolean> {
    const loops = runningLoops(this.project);
    const looped = String(loops) !== String(this.loops);
    this.loops = loops;
    const configured = this.#moved(CONFIG_FILE, [this.#inCheckout(CONFIG_FILE)]);
    // A person may add to the queue's file, which no journal hears of.
    const edited = this.#moved("/", [this.#inCheckout(this.project.config.loop.queue)]);
    if (!this.#isListStale && !edited && !configured) return looped;
    this.#isListStale = false;
    try {
      if (configured || this.error) {
        refreshConfig(this.project);
        this.#features.clear();
      }
      await this.#readList();
      this.error = undefined;
    } catch (error) {
      this.error = messageOf(error);
    }
    return true;
  }

  async #readList(): Promise<void> {
    const { paused = false, features } = await readQueue(this.project);
    const before = this.#queued;
    this.#queued = new Map(features.map(({ id, status }) => [id, status]));
    this.paused = paused;
    const ids = await featureIds(this.project);
    const started = new Set(await this.project.store.list());
    const isClosed = (id: string): boolean => {
      const status = this.#queued.get(id);
      return status ? status === "done" || status === "abandoned" : !started.has(id);
    };
    this.ids = [...ids.filter((id) => !isClosed(id)), ...ids.filter(isClosed).reverse()];
    for (const id of this.ids) {
      if (!this.#features.has(id) || before.get(id) !== this.#queued.get(id)) this.#stale.add(id);
    }
  }

  /** Neither a lease nor a session leaves a line in the journal when its holder dies. */
  async #holderChanged({ id, status: { status, worker }, activeIn }: Card): Promise<boolean> {
    const dir = this.#features.get(id)?.dir;
    if (dir !== undefined && activeRoot(dir) !== activeIn) return true;
    if (dir !== undefined && worker) {
      const elsewhere = activeIn ? undefined : this.#features.get(id)?.activeIn;
      return JSON.stringify(await this.project.team?.workerOf({ id, dir }, elsewhere)) !==
        JSON.stringify(worker);
    }
    return !activeIn && status === "running" && !await this.project.store.isLeased(id);
  }

  /** Whether any of these files has changed since the last look under this name. */
  #moved(name: string, paths: string[]): boolean {
    const stamp = paths.map(stampOf).join();
    const moved = stamp !== this.#stamps.get(name);
    this.#stamps.set(name, stamp);
    return moved;
  }

  #inCheckout(path: string): string {
    return join(this.project.repository.root, path);
  }
}

/** The files that a person may edit. */
function documentsOf({ folder }: { folder: string }, facts: Facts | undefined): string[] {
  const contracts = Object.keys(facts?.chain.contracts ?? {}).map((name) => CONTRACTS + name);
  const documents = [...Object.values(DRAFTS), ...contracts];
  return documents.map((name) => join(folder, name));
}
