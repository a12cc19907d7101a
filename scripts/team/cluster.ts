// A database, a remote, and clones with a HOME each, for the team's fault campaign and benchmark.
import { join } from "node:path";
import { z } from "zod";
import { git } from "../../src/exec/git/git.ts";
import { exists, remove, writeAtomic } from "../../src/exec/system/files.ts";
import { ROOT } from "../project.ts";
import { Postgres } from "./postgres.ts";
import { PROGRAM } from "../tools.ts";

export const VARIABLE = "HARNESS_DATABASE_URL";

/** Debian's libfaketime, which sets the clock of single processes. Undefined if it is not installed. */
export const FAKETIME = [`/usr/lib/${Deno.build.arch}-linux-gnu/faketime/libfaketimeMT.so.1`].find(exists);

const statusesSchema = z.object({
  features: z.array(z.object({ id: z.string(), status: z.string(), commit: z.string().nullable() })),
});

interface Options {
  agentSeconds: number;
  lease: number;
}

export class Cluster implements AsyncDisposable {
  readonly scratch = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "harness-team-" }));
  readonly remote = join(this.scratch, "remote.git");
  /** Leaves the files for a person to look at. */
  isKept = false;
  /** By clone, how far its clock is off, in libfaketime's words: `+3h`. */
  readonly skews = new Map<string, string>();
  readonly #running = new Set<Deno.ChildProcess>();

  private constructor(readonly postgres: Postgres) {}

  /** Its first clone is `person`. */
  static async create({ agentSeconds, lease }: Options): Promise<Cluster> {
    const cluster = new Cluster(await Postgres.create({ settings: "max_connections = 300" }));
    await git(cluster.scratch, ["init", "--bare", "--initial-branch=main", cluster.remote]);
    await git(cluster.remote, ["config", "core.logAllRefUpdates", "true"]);
    const root = await cluster.clone("person");
    const actor = ["sh", "-c", `sleep ${agentSeconds}; exec sh "$0"`, join(ROOT, "scripts/soak/actor.sh")];
    const config = {
      checks: { test: "! grep -rs BROKEN src" },
      roles: { default: { provider: "actor" } },
      providers: { actor: { command: actor } },
      store: { url: `env:${VARIABLE}`, lease },
    };
    writeAtomic(join(root, "harness.config.json"), JSON.stringify(config));
    for (const args of ["checkout -B main", "add --all", "commit --message=Start", "push -u origin main"]) {
      await git(root, args.split(" "));
    }
    return cluster;
  }

  rootOf(clone: string): string {
    return join(this.scratch, clone, "repo");
  }

  async clone(name: string): Promise<string> {
    const settings = [`user.name=${name}`, `user.email=${name}@example.com`, "commit.gpgSign=false"];
    await git(this.scratch, [
      "clone",
      ...settings.flatMap((each) => ["-c", each]),
      this.remote,
      this.rootOf(name),
    ]);
    Deno.mkdirSync(join(this.scratch, name, "home"));
    return this.rootOf(name);
  }

  /** Its output goes to the clone's `log`. */
  startWorker(clone: string, ...flags: string[]): Deno.ChildProcess {
    const worker = this.#command(clone, 'exec "$@" >>../log 2>&1', ["loop", "--watch", ...flags]).spawn();
    this.#running.add(worker);
    worker.status.then(() => this.#running.delete(worker));
    return worker;
  }

  /** Throws unless it exits 0. */
  async run(clone: string, ...args: string[]): Promise<string> {
    const { success, stdout, stderr } = await this.#command(clone, 'exec "$@"', args).output();
    const [output, errors] = [stdout, stderr].map((bytes) => new TextDecoder().decode(bytes));
    if (success) return output ?? "";
    throw new Error(`agent-harness ${args.join(" ")} failed: ${output}${errors}`);
  }

  /** Queues auto-approved features, and returns their ids. */
  async queue(count: number, ...flags: string[]): Promise<string[]> {
    const ids = Array.from({ length: count }, (_, n) => `f${n + 1}`);
    for (const id of ids) {
      await this.run("person", "queue", "add", `add ${id}`, "--id", id, "--auto-approve", ...flags);
    }
    return ids;
  }

  async statuses(): Promise<z.infer<typeof statusesSchema>["features"]> {
    return statusesSchema.parse(JSON.parse(await this.run("person", "status", "--json"))).features;
  }

  /** How many features' branches the remote has. */
  async pushed(): Promise<number> {
    return (await git(this.remote, ["for-each-ref", "refs/heads/feature"])).split("\n").filter(Boolean)
      .length;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.all([...this.#running].map((worker) => (worker.kill("SIGTERM"), worker.status)));
    await this.postgres[Symbol.asyncDispose]();
    if (!this.isKept) remove(this.scratch);
  }

  #command(clone: string, script: string, args: string[]): Deno.Command {
    const skew = this.skews.get(clone);
    return new Deno.Command("sh", {
      args: ["-c", script, "sh", PROGRAM, ...args],
      cwd: this.rootOf(clone),
      clearEnv: true,
      env: {
        PATH: Deno.env.get("PATH") ?? "",
        HOME: join(this.scratch, clone, "home"),
        DENO_DIR: join(ROOT, ".cache/deno"),
        GIT_CONFIG_NOSYSTEM: "1",
        SOAK: this.scratch,
        [VARIABLE]: this.postgres.url,
        ...skew &&
          { LD_PRELOAD: FAKETIME, FAKETIME: skew, FAKETIME_DONT_FAKE_MONOTONIC: "1", NO_FAKE_STAT: "1" },
      },
      stdin: "null",
    });
  }
}
