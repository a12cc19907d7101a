// Keeps the git objects that a feature's journal names on the remote, under one ref, which is also its fence.
import { join } from "node:path";
import type { Config } from "../../core/config.ts";
import type { Event, EventOf } from "../../core/events.ts";
import type { Repository } from "../../exec/git/repository.ts";
import { Snapshots } from "../../exec/git/snapshots.ts";
import type { PostgresStore } from "../../store/postgres/postgres_store.ts";
import { secretsIn } from "../../tools/secrets/in_change.ts";
import { Fence } from "./fence.ts";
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
  readonly #fence: Fence;
  readonly #objects: Snapshots;
  /** The trees that are known to add no secret. */
  readonly #clean = new Set<string>();
  /** How many of the journal's entries have their objects here. */
  #received = 0;
  #receiving: Promise<void> = Promise.resolve();

  constructor(
    private readonly journal: Journal,
    private readonly project: { repository: Repository; config: Config },
    private readonly remote: Remote,
    private readonly store: Pick<PostgresStore, "assertHeld" | "hasTaken">,
  ) {
    this.#fence = new Fence(`${TEAM_REFS}/work/${journal.id}`, remote, () => store.assertHeld(journal.id));
    this.#objects = new Snapshots(project.repository, join(journal.dir, "objects"));
  }

  /** Call it before appending `events`, so that no journal names what another machine cannot get. */
  async send(events: readonly Event[]): Promise<void> {
    const entries = this.journal.entries();
    // What was pushed before it was committed has since left the remote.
    const pushed = entries.slice(entries.findLastIndex(({ type }) => type === "reopened") + 1);
    const named = objectsIn(events);
    const isNews = named.size > 0 && !named.isSubsetOf(objectsIn(pushed));
    if (isNews || events.some(({ type }) => type === "reopened")) await this.claim(events);
  }

  /** Moves the ref on, to all that the journal names. From then on, no earlier holder can push. */
  claim(events: readonly Event[] = []): Promise<void> {
    return this.#push(
      async (tip) => {
        const all = [...this.journal.entries(), ...events];
        const found = await this.#look(objectsIn(all), this.#objects);
        const commits = found.filter(({ type }) => type === "commit").map(({ id }) => id);
        const bases = all.filter((event) => event.type === "based").filter(({ commit }) =>
          commits.includes(commit)
        );
        const lines: string[] = [];
        for (const { id, type } of found) {
          if (type === "tree" && await this.#addsSecret(id, bases)) continue;
          if (MODES[type]) lines.push(`${MODES[type]} ${type} ${id}\t${id}`);
        }
        return await this.remote.bundle([...tip ? [tip] : [], ...commits], lines, this.#objects);
      },
      [],
      this.#objects,
    );
  }

  /** Takes the work in progress off the remote, and in the same push makes the `results`. */
  async close(results: RefUpdate[]): Promise<void> {
    await this.#push(() => Promise.resolve(""), results);
    await this.forget();
  }

  /** Lets go of what this clone has fetched. */
  async forget(): Promise<void> {
    await this.remote.objects.git(["update-ref", "-d", this.#fence.ref]);
  }

  /** Fetches if the journal names anything that is not here. */
  receive(): Promise<void> {
    return this.#receiving = this.#receiving.catch(() => {}).then(async () => {
      const entries = this.journal.entries();
      const objects = this.#objects.exist ? this.#objects : this.remote.objects;
      const found = await this.#look(objectsIn(entries.slice(this.#received)), objects);
      if (found.some(({ type }) => type === "missing")) await this.#fence.fetch();
      this.#received = entries.length;
    });
  }

  /** Fetches the work in progress, and says whether the remote still has any. */
  async isOpen(): Promise<boolean> {
    return await this.#fence.fetch() !== "";
  }

  /** An agent's work is masked when it is handed in. A checkout's, or what was refused before the move, is not. */
  async #addsSecret(tree: string, bases: EventOf<"based">[]): Promise<boolean> {
    const place = { project: this.project, snapshots: this.#objects };
    // A tree is judged by the base that it was made on, which may be any of them.
    for (const base of bases.toReversed()) {
      if (this.#clean.has(tree) || tree === base.tree) return false;
      if ((await secretsIn(place, { from: base.commit, to: tree })).length === 0) this.#clean.add(tree);
    }
    return !this.#clean.has(tree);
  }

  #push(...move: Parameters<Fence["move"]>): Promise<void> {
    const who = this.store.hasTaken(this.journal.id) ? "worker" : "person";
    return retrying(who, () => this.#fence.move(...move));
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
