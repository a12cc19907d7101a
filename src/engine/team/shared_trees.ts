// Keeps the git objects that a feature's journal names on the remote, under one ref. Every push moves that ref
// from where its sender last saw it, and a new holder moves it first, so the remote refuses the old holder.
import { join } from "node:path";
import type { Event } from "../../core/events.ts";
import type { Repository } from "../../exec/git/repository.ts";
import { Snapshots } from "../../exec/git/snapshots.ts";
import type { PostgresStore } from "../../store/postgres/postgres_store.ts";
import { type RefUpdate, type Remote, retrying, TEAM_REFS } from "./remote.ts";

/** The fields of an event that name a git object. */
const OBJECT = /"(?:accepted|changeset|commit|from|object|tree)":"(?!0+")([\da-f]{40}|[\da-f]{64})"/g;
const MODES: Record<string, string> = { tree: "040000", blob: "100644" };

export interface Journal {
  id: string;
  /** What this machine keeps for the feature. */
  dir: string;
  entries(): readonly Event[];
}

export class SharedTrees {
  readonly #ref: string;
  readonly #objects: Snapshots;
  /** As last seen. Empty if the remote has no such ref. */
  #tip: string | undefined;
  /** How many of the journal's entries have their objects here. */
  #received = 0;
  #receiving: Promise<void> = Promise.resolve();

  constructor(
    private readonly journal: Journal,
    repository: Repository,
    private readonly remote: Remote,
    private readonly store: Pick<PostgresStore, "assertHeld" | "hasTaken">,
  ) {
    this.#ref = `${TEAM_REFS}/work/${journal.id}`;
    this.#objects = new Snapshots(repository, join(journal.dir, "objects"));
  }

  /** Call it before appending `events`, so that no journal names what another machine cannot get. */
  async send(events: readonly Event[]): Promise<void> {
    const named = objectsIn(events);
    const isNews = named.size > 0 && !named.isSubsetOf(objectsIn(this.journal.entries()));
    if (isNews || events.some(({ type }) => type === "reopened")) await this.claim(events);
  }

  /** Moves the ref on, to all that the journal names. From then on, no earlier holder can push. */
  claim(events: readonly Event[] = []): Promise<void> {
    return this.#push(async (tip) => {
      const found = await this.#look(objectsIn([...this.journal.entries(), ...events]), this.#objects);
      const commits = found.filter(({ type }) => type === "commit").map(({ id }) => id);
      const lines = found.flatMap(({ id, type }) => MODES[type] ? `${MODES[type]} ${type} ${id}\t${id}` : []);
      return await this.remote.bundle([...tip ? [tip] : [], ...commits], lines, this.#objects);
    }, this.#objects);
  }

  /** Takes the work in progress off the remote, and in the same push makes the `results`. */
  async close(results: RefUpdate[]): Promise<void> {
    await this.#push(() => Promise.resolve(""), this.remote.objects, results);
    await this.forget();
  }

  /** Lets go of what this clone has fetched. */
  async forget(): Promise<void> {
    await this.remote.objects.git(["update-ref", "-d", this.#ref]);
  }

  /** Fetches if the journal names anything that is not here. */
  receive(): Promise<void> {
    return this.#receiving = this.#receiving.catch(() => {}).then(async () => {
      const entries = this.journal.entries();
      const objects = this.#objects.exist ? this.#objects : this.remote.objects;
      const found = await this.#look(objectsIn(entries.slice(this.#received)), objects);
      if (found.some(({ type }) => type === "missing")) await this.#fetch();
      this.#received = entries.length;
    });
  }

  /** Fetches the work in progress, and says whether the remote still has any. */
  async isOpen(): Promise<boolean> {
    return await this.#fetch() !== "";
  }

  async #push(
    next: (tip: string) => Promise<string>,
    objects: Snapshots,
    others: RefUpdate[] = [],
  ): Promise<void> {
    const { id } = this.journal;
    await retrying(this.store.hasTaken(id) ? "worker" : "person", async () => {
      // In this order: whoever takes the lease after the check also moves the ref from this tip.
      const from = this.#tip ?? await this.#fetch();
      this.#tip = undefined;
      await this.store.assertHeld(id);
      const to = await next(from);
      const updates = [...from || to ? [{ ref: this.#ref, from, to }] : [], ...others];
      if (updates.length > 0) await this.remote.push(updates, objects);
      this.#tip = to;
    });
  }

  async #fetch(): Promise<string> {
    return this.#tip = await this.remote.fetch(this.#ref) ?? "";
  }

  async #look(ids: Set<string>, objects: Snapshots): Promise<{ id: string; type: string }[]> {
    if (ids.size === 0) return [];
    const listing = await objects.git(["cat-file", "--batch-check"], { input: `${[...ids].join("\n")}\n` });
    return listing.split("\n").map((line) => line.split(" ")).map(([id = "", type = ""]) => ({ id, type }));
  }
}

function objectsIn(events: readonly Event[]): Set<string> {
  return new Set(JSON.stringify(events).matchAll(OBJECT).map(([, id = ""]) => id));
}
