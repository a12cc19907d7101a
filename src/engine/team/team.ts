// What a project has once `store.url` is set: a store, a queue and a remote that several machines share.
import { join } from "node:path";
import { branchOf } from "../../core/chain.ts";
import type { Config } from "../../core/config.ts";
import { HarnessError } from "../../core/error.ts";
import type { Event } from "../../core/events.ts";
import { type Facts, lapsedParts } from "../../core/facts.ts";
import { askGit } from "../../exec/git/git.ts";
import type { Repository } from "../../exec/git/repository.ts";
import { notice } from "../../exec/system/output.ts";
import { withhold } from "../../exec/system/self.ts";
import { Database } from "../../store/postgres/database.ts";
import { PostgresStore, type Scope, type StoreOptions } from "../../store/postgres/postgres_store.ts";
import { migrate } from "../../store/postgres/schema.ts";
import { LANDING_LEASE } from "../../store/store.ts";
import { Branches } from "./branches.ts";
import { moveIn } from "./move_in.ts";
import { Remote } from "./remote.ts";
import { SharedLimits } from "./shared_limits.ts";
import { SharedQueue } from "./shared_queue.ts";
import { type Journal, SharedTrees } from "./shared_trees.ts";

interface Feature extends Journal {
  facts(): Facts;
}

/** Who has a feature, and the last lines of what it is doing. */
export interface Worker {
  name: string;
  output: string[];
}

const RECENT_LINES = 5;
const runnerKey = (id: string): string => `runner/${id}`;
const patchKey = (id: string): string => `patch/${id}`;

/** A process may open its project many times, and should not connect for each. */
const teams = new Map<string, Team>();

export function joinTeam(repository: Repository, config: Config, variable: string): Team {
  const key = `${repository.root}\n${variable}`;
  const team = teams.get(key) ?? new Team(repository, config, variable);
  teams.set(key, team);
  return team;
}

/** It connects on first use, so `verify` and `graph` need no database. */
export class Team {
  readonly store: PostgresStore;
  readonly queue: SharedQueue;
  readonly limits: SharedLimits;
  readonly branches: Branches;
  readonly #remote: Remote;
  readonly #options: StoreOptions;
  readonly #trees = new WeakMap<Journal, SharedTrees>();
  readonly #url: string | undefined;
  #scope: Promise<Scope> | undefined;

  constructor(
    private readonly repository: Repository,
    private readonly config: Config,
    private readonly variable: string,
  ) {
    this.#url = withhold(variable);
    // The other half of `store.lease` is for another worker to notice, and to take the feature.
    this.#options = {
      holder: `${Deno.hostname()}:${repository.commonDir.replace(/\/\.git$/, "")}`,
      leaseSeconds: config.store.lease / 2,
      graceSeconds: config.store.lease / 6,
    };
    this.store = new PostgresStore(() =>
      this.#scope ??= this.#open().catch((error: unknown) => {
        this.#scope = undefined;
        throw error;
      }), this.#options);
    this.queue = new SharedQueue(this.store, this.#options.leaseSeconds);
    this.limits = new SharedLimits(this.store, config);
    this.#remote = new Remote(repository);
    this.branches = new Branches(repository.root, this.#remote, () => this.store.assertHeld(LANDING_LEASE));
  }

  /** Pushes what these events name, before they are appended. */
  async send(feature: Feature, events: readonly Event[]): Promise<void> {
    const isClosed = feature.entries().length > 0 && feature.facts().progress.closed;
    if (!isClosed || events.some(({ type }) => type === "reopened")) {
      await this.#treesOf(feature).send(events);
    }
  }

  /** Fetches what the journal names and this clone lacks. */
  async receive(feature: Feature): Promise<void> {
    if (feature.entries().length === 0) return;
    const { closed, opened, landed } = feature.facts().progress;
    const commit = closed?.type === "committed" && closed.commit;
    if (!commit) return await this.#treesOf(feature).receive();
    // Of a committed feature only the commit is kept, in one of these places.
    const remote = this.#remote;
    const sources = [
      () => this.hasWork(feature),
      () => remote.fetchBranch(branchOf(feature.id, opened.branch)),
      () => landed && remote.fetchBranch(landed.onto),
    ];
    for (const fetch of sources) {
      if (await askGit(this.repository.root, ["cat-file", "-t", commit])) return;
      await fetch();
    }
  }

  /** Whether the remote still has its work in progress, which is then here too. */
  hasWork(feature: Journal): Promise<boolean> {
    return this.#treesOf(feature).isOpen();
  }

  /** For whoever is about to act on the feature. An open one's branch is its holder's to move. */
  async catchUp(feature: Feature): Promise<void> {
    await this.receive(feature);
    if (feature.facts().progress.closed) await this.#follow(feature);
  }

  /** For whoever has just taken the lease: shuts the last holder out of the remote. */
  async takeOver(feature: Feature): Promise<void> {
    // A newer release may have changed the tables since this process connected.
    await migrate((await this.store.open()).database);
    await this.receive(feature);
    if (feature.facts().progress.closed) return;
    // To an older config a person's approval has lapsed, and it would be asked for again, or replaced.
    if (lapsedParts(feature.facts()).length > 0) await this.branches.assertPolicyIsCurrent();
    await this.#treesOf(feature).claim();
    await this.store.putNotes(new Map([[runnerKey(feature.id), this.#options.holder]]));
    await this.#follow(feature);
  }

  /** Those that this clone was the last to run, or that none has run. */
  async notRunElsewhere(ids: string[]): Promise<string[]> {
    const [runners, { holder }] = [await this.store.notes(ids.map(runnerKey)), this.#options];
    return ids.filter((id) => (runners.get(runnerKey(id)) ?? holder) === holder);
  }

  /** Pushes a closed feature's branch. Its commit is on record first, so the remote never sees a second one. */
  async close(feature: Feature): Promise<void> {
    await this.receive(feature);
    await this.#treesOf(feature).close(await this.branches.resultOf(feature.facts()));
  }

  /** An abandoned feature's work is wanted on another machine than the one that tidies it up. */
  async keepPatch(id: string, patch: string): Promise<void> {
    await this.store.putNotes(new Map([[patchKey(id), await this.store.putBlob(id, patch)]]));
  }

  async patchOf(id: string): Promise<string | undefined> {
    const hash = (await this.store.notes([patchKey(id)])).get(patchKey(id));
    return typeof hash === "string" ? await this.store.getBlob(id, hash) : undefined;
  }

  /** Frees what this clone has fetched of a closed feature. */
  forget(feature: Journal): Promise<void> {
    return this.#treesOf(feature).forget();
  }

  /** Lets the other machines see the feature's live logs. */
  async shareOutput({ id, dir }: Journal): Promise<AsyncDisposable> {
    const [{ shareLogs, showLogs }, { knownSecrets }] = await Promise.all([
      import("./live_output.ts"),
      import("../../tools/secrets/known_secrets.ts"),
    ]);
    const secrets = knownSecrets({ repository: this.repository, config: this.config });
    showLogs(join(dir, "live"), {});
    return shareLogs(join(dir, "live"), secrets, (output) => this.store.assertHeld(id, output));
  }

  /** Also brings this clone's copy of that worker's live logs up to date. */
  async workerOf({ id, dir }: Pick<Journal, "id" | "dir">, elsewhere?: string): Promise<Worker | undefined> {
    const found = await this.store.holderOf(id);
    // A checkout holds no lease between two actions.
    if (!found) return elsewhere ? { name: elsewhere, output: [] } : undefined;
    const { holder: name, output } = found;
    if (name !== this.#options.holder) (await import("./live_output.ts")).showLogs(join(dir, "live"), output);
    const latest = Object.values(output).findLast(Boolean) ?? "";
    return { name, output: latest.split(/[\r\n]+/).filter(Boolean).slice(-RECENT_LINES) };
  }

  #follow(feature: Feature): Promise<void> {
    return this.branches.followFeature(feature.facts(), () => this.hasWork(feature));
  }

  #treesOf(feature: Journal): SharedTrees {
    const trees = this.#trees.get(feature) ??
      new SharedTrees(
        feature,
        { repository: this.repository, config: this.config },
        this.#remote,
        this.store,
      );
    this.#trees.set(feature, trees);
    return trees;
  }

  async #open(): Promise<Scope> {
    const { repository, config, variable } = this;
    const remote = this.#remote;
    const url = this.#url;
    if (!url) {
      throw new HarnessError("usage", `store.url names ${variable}, which is not set`, {
        hint: `Set it to the team's database: export ${variable}=postgres://user:password@host/database`,
      });
    }
    await using undo = new AsyncDisposableStack();
    const database = undo.use(await Database.connect(url, { source: `$${variable}`, onNotice: notice }));
    await migrate(database);
    const scope = { database, repository: await remote.identity() };
    // Not through `this.store`, which waits for all this.
    const store = new PostgresStore(() => Promise.resolve(scope), this.#options);
    await moveIn({
      repository,
      config,
      remote,
      store,
      queue: new SharedQueue(store, this.#options.leaseSeconds),
    });
    undo.move();
    return scope;
  }
}
