// Every feature of a project as the files now have it, whichever process is writing them.
import { join } from "node:path";
import { CONFIG_FILE } from "../../tools/project/config.ts";
import { CONTRACTS } from "../../store/documents.ts";
import { JOURNAL_FILE } from "../../core/documents/journal.ts";
import { DRAFTS } from "../../core/chain.ts";
import { messageOf } from "../../core/error.ts";
import type { Facts } from "../../core/facts.ts";
import { currentBranch } from "../../exec/git/commit.ts";
import { withLatestConfig } from "../../engine/loop/intake.ts";
import { featureIds, readFeature } from "../../engine/catalog.ts";
import { differenceFromSigned } from "../../engine/decisions/signing.ts";
import { Feature, featuresDir } from "../../engine/feature/feature.ts";
import { activeRoot } from "../../engine/feature/binding.ts";
import { runningLoops } from "../../engine/presence.ts";
import type { Project } from "../../engine/feature/project.ts";
import { readQueue } from "../../engine/feature/queue.ts";
import { statusFrom } from "../../engine/status.ts";
import { exists } from "../../exec/system/files.ts";
import type { Subject } from "./at_work.ts";

/** A feature as last read. It is replaced whenever the feature changes. */
export interface Card extends Subject {
  id: string;
  feature: Feature;
  /** What has changed since it was signed. */
  difference: string;
}

/** A long list is read in slices, between which frames are drawn and keys are heard. */
const SLICE_MS = 40;
/** How many quiet features are looked at in one refresh. A busy one is looked at in each. */
const QUIET_LOOKS = 10;

export class Board {
  /** Open features in the queue's order, then closed ones, the latest first. */
  ids: string[] = [];
  loops: number[] = [];
  paused = false;
  /** Why the config or the queue cannot be read. What was last read stays on show. */
  error: string | undefined;
  /** Why single features cannot be read. */
  readonly errors = new Map<string, string>();

  readonly #cards = new Map<string, Card>();
  readonly #stamps = new Map<string, string>();
  readonly #stale = new Set<string>();
  #queued = new Map<string, string>();
  #head: string | undefined;
  #turn = 0;

  constructor(public project: Project) {
    this.#moved(CONFIG_FILE, [this.#inCheckout(CONFIG_FILE)]);
  }

  get cards(): Card[] {
    return this.ids.flatMap((id) => this.#cards.get(id) ?? []);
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
        due && (this.#moved(card.id, filesOf(card)) || ((running || card.activeIn) && await leaseMoved(card)))
      ) {
        this.#stale.add(card.id);
      }
    }
    // A loop takes a lease before it writes anything, as while it sets up a workspace.
    const first = this.loops.length > 0 ? open.find(({ status }) => status.status === "pending") : undefined;
    if (first?.feature.exists && await first.feature.isLeased()) this.#stale.add(first.id);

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
      const known = this.#cards.get(id);
      const kept = known?.feature.project === this.project && known.feature.exists && known.feature;
      // Stamped before it is read, so that a write in between is not missed.
      this.#moved(id, filesOf({ feature: kept || new Feature(this.project, id), facts: known?.facts }));
      const feature = await (kept ? kept.refresh() : readFeature(this.project, id));
      const facts = feature.facts();
      const running = !facts.progress.closed && await feature.isLeased();
      const inPlace = activeRoot(feature.dir) !== undefined;
      const merged = facts.progress.closed && exists(join(feature.folder, JOURNAL_FILE));
      const status = statusFrom(facts, {
        running,
        inPlace,
        merged,
        queued: this.#queued.has(id),
        head: this.#head,
      });
      this.#cards.set(id, {
        id,
        feature,
        facts,
        status,
        difference: facts.progress.closed ? "" : await differenceFromSigned(feature, facts),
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
    const places = [this.#inCheckout(this.project.config.loop.queue), featuresDir(this.project)];
    if (!this.#moved("/", places) && !configured) return looped;
    try {
      if (configured || this.error) this.project = withLatestConfig(this.project);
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
    const isClosed = (id: string): boolean => {
      const status = this.#queued.get(id);
      return status
        ? status === "done" || status === "abandoned"
        : !exists(join(featuresDir(this.project), id));
    };
    this.ids = [...ids.filter((id) => !isClosed(id)), ...ids.filter(isClosed).reverse()];
    for (const id of this.ids) {
      const current = this.#cards.get(id)?.feature.project === this.project;
      if (!current || before.get(id) !== this.#queued.get(id)) this.#stale.add(id);
    }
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

async function leaseMoved({ status: { status }, feature, activeIn }: Card): Promise<boolean> {
  if (activeIn) return activeRoot(feature.dir) === undefined;
  return status !== "parked" && await feature.isLeased() !== (status === "running");
}

function filesOf({ feature, facts }: { feature: Feature; facts: Facts | undefined }): string[] {
  const contracts = Object.keys(facts?.chain.contracts ?? {}).map((name) => CONTRACTS + name);
  const documents = [...Object.values(DRAFTS), ...contracts];
  return [join(feature.dir, JOURNAL_FILE), ...documents.map((name) => join(feature.folder, name))];
}

function stampOf(path: string): string {
  try {
    const { size, mtime } = Deno.statSync(path);
    return `${size}@${mtime?.getTime()}`;
  } catch {
    return "-";
  }
}
