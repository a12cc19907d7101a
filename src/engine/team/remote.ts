// The git remote that a team's machines share.
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { sha256 } from "../../core/documents/signature.ts";
import { HarnessError } from "../../core/error.ts";
import { git } from "../../exec/git/git.ts";
import type { Repository } from "../../exec/git/repository.ts";
import { DRAFTER, Snapshots } from "../../exec/git/snapshots.ts";
import { readText, writeAtomic } from "../../exec/system/files.ts";
import { awaitLock } from "../../exec/system/lock.ts";
import { LeaseLost } from "../../store/store.ts";

export const TEAM_REFS = "refs/agent-harness";
const IDENTITY_REF = `${TEAM_REFS}/team`;

/** A transfer that hangs would hold its feature for good. */
const NO_STALL = ["-c", "http.lowSpeedLimit=1", "-c", "http.lowSpeedTime=60"];
const TRANSFER_MS = 600_000;

export interface RefUpdate {
  ref: string;
  /** Empty deletes the ref. */
  to: string;
  /** What the remote must have there, or empty for nothing. Without it, the ref may only move forward. */
  from?: string;
}

/** A worker has paid for what it pushes, and a person is waiting for their command. */
const RETRY_MS = { worker: [0, 250, 500, 1000, 2000, 4000, 8000, 15_000, 30_000], person: [0, 1000, 2000] };

export async function retrying<T>(who: keyof typeof RETRY_MS, push: () => Promise<T>): Promise<T> {
  for (const wait of RETRY_MS[who]) {
    try {
      return await push();
    } catch (error) {
      if (error instanceof LeaseLost) throw error;
      await sleep(wait);
    }
  }
  return await push();
}

export class Remote {
  /** The repository's own objects. */
  readonly objects: Snapshots;
  #name: Promise<string> | undefined;

  constructor(private readonly repository: Repository) {
    this.objects = new Snapshots(repository);
  }

  get name(): Promise<string> {
    return this.#name ??= git(this.repository.root, ["remote"]).then((listing) => {
      const names = listing.split("\n").filter(Boolean);
      const name = names.length === 1 ? names[0] : names.find((name) => name === "origin");
      if (name) return name;
      throw new HarnessError("operational", "With store.url, work travels through the git remote origin", {
        hint: "Add it: git remote add origin <url>",
      });
    });
  }

  /** Copies a ref to `local`, and returns its commit. Undefined if the remote has no such ref. */
  async fetch(ref: string, local = ref): Promise<string | undefined> {
    const { root, stateDir } = this.repository;
    const options = "--quiet --no-tags --no-write-fetch-head --no-auto-gc --no-recurse-submodules --refmap=";
    const name = await this.name;
    using _turn = await awaitLock(join(stateDir, "fetch.lock"));
    try {
      await transfer(this.objects, ["fetch", ...options.split(" "), "--", name, `+${ref}:${local}`]);
    } catch (error) {
      if ((await this.list(ref).catch(() => [ref])).length === 0) return undefined;
      throw error;
    }
    return await git(root, ["rev-parse", local]);
  }

  /** The remote's refs that match. */
  async list(...patterns: string[]): Promise<string[]> {
    const listing = await transfer(this.objects, ["ls-remote", "--", await this.name, ...patterns]);
    return listing.split("\n").flatMap((line) => line.split("\t")[1] ?? []);
  }

  /** Into its remote-tracking branch. */
  async fetchBranch(branch: string): Promise<string | undefined> {
    return await this.fetch(`refs/heads/${branch}`, `refs/remotes/${await this.name}/${branch}`);
  }

  /** Makes all of the updates or none. */
  async push(updates: RefUpdate[], objects = this.objects): Promise<void> {
    await transfer(objects, [
      ..."push --quiet --atomic --no-follow-tags --no-signed --recurse-submodules=no".split(" "),
      ...updates.flatMap(({ ref, from }) => from === undefined ? [] : [`--force-with-lease=${ref}:${from}`]),
      "--",
      await this.name,
      ...updates.map(({ ref, to }) => `${to}:${ref}`),
    ]);
  }

  /** A commit like no other, which only holds on to these parents and `ls-tree` lines. */
  async bundle(parents: string[], lines: string[], objects = this.objects): Promise<string> {
    const tree = await objects.git(["mktree"], { input: lines.map((line) => `${line}\n`).join("") });
    const options = ["--no-gpg-sign", "-m", crypto.randomUUID(), ...parents.flatMap((id) => ["-p", id])];
    return await objects.git(["commit-tree", ...options, tree], { env: DRAFTER });
  }

  /** Names the repository in the database. It is kept on the remote, whose address has many spellings. */
  async identity(): Promise<string> {
    const { root, stateDir } = this.repository;
    const path = join(stateDir, "team/identity");
    const address = await git(root, ["remote", "get-url", "--", await this.name]);
    const fingerprint = sha256(address);
    const [knownFor, known] = readText(path)?.split(" ") ?? [];
    if (known && knownFor === fingerprint) return known;

    const found = await this.fetch(IDENTITY_REF);
    // A new team would start with an empty queue, and build again what this clone's files call pending.
    if (known && !found) {
      throw new HarnessError("operational", `The remote has changed, and the new one lacks ${IDENTITY_REF}`, {
        hint:
          `If the repository has moved: git fetch <old url> '+${TEAM_REFS}/*:refs/moved/*' && git push ${await this
            .name} 'refs/moved/*:${TEAM_REFS}/*'. To start a new team, delete ${path}`,
      });
    }
    const identity = (found ?? await this.#makeIdentity()).slice(0, 24);
    writeAtomic(path, `${fingerprint} ${identity}`);
    return identity;
  }

  async #makeIdentity(): Promise<string> {
    const own = await this.bundle([], []);
    try {
      await this.push([{ ref: IDENTITY_REF, from: "", to: own }]);
      return own;
    } catch (error) {
      // Another clone may have been first.
      return await this.fetch(IDENTITY_REF) ?? await Promise.reject(error);
    }
  }
}

function transfer(objects: Snapshots, args: string[]): Promise<string> {
  const signal = AbortSignal.timeout(TRANSFER_MS);
  return new Promise((resolve, reject) => {
    // Git's ssh may outlive it, and keep its output open.
    signal.onabort = () =>
      reject(new HarnessError("operational", `git ${args[0]} has not ended in ${TRANSFER_MS / 1000} s`));
    objects.git([...NO_STALL, ...args], { signal }).then(resolve, reject).finally(() =>
      signal.onabort = null
    );
  });
}
