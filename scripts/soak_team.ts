// The fault campaign for a team: `deno task soak:team [--features N]`. Exits 1 if an invariant is broken.
import { Command } from "commander";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { recordPath } from "../src/core/chain.ts";
import { messageOf } from "../src/core/error.ts";
import { askGit, git } from "../src/exec/git/git.ts";
import { readText, remove } from "../src/exec/system/files.ts";
import { notice, print, table } from "../src/exec/system/output.ts";
import { wholeNumber } from "../src/fronts/shared/options.ts";
import { writeExecutable } from "./build/portable.ts";
import { Dice } from "./soak/dice.ts";
import { Cluster, FAKETIME } from "./team/cluster.ts";
import { PASSWORD } from "./team/postgres.ts";

const LEASE = 6;
/** With no feature landed in this long, the campaign has failed. */
const STUCK_MS = 150_000;

const options = new Command("deno task soak:team")
  .description(
    "Run features on several workers while things break, then check that each was committed and landed once",
  )
  .option("--features <n>", "how many features to run", wholeNumber, 200)
  .option("--workers <n>", "how many workers run them", wholeNumber, 4)
  .option("--seed <n>", "picks the faults", wholeNumber, 1)
  .parse(Deno.args, { from: "user" })
  .opts<{ features: number; workers: number; seed: number }>();

const start = performance.now();
const dice = new Dice(options.seed, "team");
await using cluster = await Cluster.create({ agentSeconds: 0, lease: LEASE });
const base = await git(cluster.remote, ["rev-parse", "main"]);
if (FAKETIME) cluster.skews.set("person", "+5h").set("worker1", "+26h").set("worker2", "-26h");
else notice("SKIPPED: skewed clocks, which need Debian's faketime");
const ids = await cluster.queue(options.features);
const names = Array.from({ length: options.workers }, (_, n) => `worker${n + 1}`);
for (const name of names) await cluster.clone(name);
const workers = new Map(names.map((name) => [name, cluster.startWorker(name, "--land")]));

const FAULTS: Record<string, (name: string, worker: Deno.ChildProcess) => Promise<void>> = {
  async "kill -9"(name, worker) {
    worker.kill("SIGKILL");
    await worker.status;
    workers.set(name, cluster.startWorker(name, "--land"));
  },
  async "SIGSTOP"(_name, worker) {
    worker.kill("SIGSTOP");
    await sleep(LEASE * 500 + dice.below(LEASE * 1000));
    worker.kill("SIGCONT");
  },
  async "database restart"() {
    await cluster.postgres.stop();
    await sleep(dice.below(2000));
    await cluster.postgres.start();
  },
  async "refused pushes"() {
    const hook = join(cluster.remote, "hooks/pre-receive");
    writeExecutable(hook, "#!/bin/sh\nexit 1\n");
    await sleep(dice.below(3000));
    remove(hook);
  },
};

/** A path for each time that a commit of the main branch has brought a record. */
async function landedRecords(): Promise<string[]> {
  const log = ["log", "--first-parent", "-m", "--format=", "--name-only", "main", "--", "specs"];
  return (await git(cluster.remote, log)).split("\n").filter(Boolean);
}

async function verify(revision: string): Promise<void> {
  await cluster.run("person", "verify", revision).catch((error) => violations.push(messageOf(error)));
}

const tally = new Map<string, number>();
const violations: string[] = [];
tally.set("skewed clocks", cluster.skews.size);
for (let [done, doneAt, turn] = [0, performance.now(), 0]; done < ids.length; turn++) {
  await sleep(1000 + dice.below(3000));
  const kinds = Object.keys(FAULTS);
  const [kind = "", [name, worker]] = [kinds[turn % kinds.length], dice.pick([...workers])];
  if (await Promise.race([worker.status, sleep(0)])) {
    violations.push(`${name} ended by itself`);
    workers.set(name, cluster.startWorker(name, "--land"));
    continue;
  }
  await FAULTS[kind]?.(name, worker);
  tally.set(kind, (tally.get(kind) ?? 0) + 1);
  const landed = (await landedRecords()).length;
  if (landed > done) {
    [done, doneAt] = [landed, performance.now()];
    notice(`${done} of ${ids.length}`);
  } else if (performance.now() - doneAt > STUCK_MS) {
    violations.push(`Nothing landed for ${STUCK_MS / 1000} s`);
    break;
  }
}

// The last worker may have yet to tidy up, or to take over from one that died doing so.
const workRefs = (): Promise<string> => git(cluster.remote, ["for-each-ref", "refs/agent-harness/work"]);
for (let waited = 0; waited < 4 * LEASE && await workRefs(); waited++) await sleep(1000);
if (await workRefs()) violations.push(`Left on the remote:\n${await workRefs()}`);
await git(cluster.rootOf("person"), ["fetch"]);
const landed = await landedRecords();
const statuses = await cluster.statuses();
for (const id of ids) {
  const { status, commit } = statuses.find((feature) => feature.id === id) ?? {};
  const moves = readText(join(cluster.remote, "logs/refs/heads/feature", id))?.trim().split("\n").length;
  if (status !== "done") violations.push(`${id} is ${status}`);
  else if (moves !== 1 || await askGit(cluster.remote, ["rev-list", `${base}..feature/${id}`]) !== commit) {
    violations.push(`${id} was not committed exactly once`);
  } else if (landed.filter((path) => path === recordPath(id)).length !== 1) {
    violations.push(`${id} did not land exactly once`);
  } else await verify(`origin/feature/${id}`);
}
await verify(`${base}..origin/main`);
const logs = names.map((name) => readText(join(cluster.scratch, name, "log"))).join();
if (logs.includes(PASSWORD)) violations.push("A log shows the URL");
tally.set("leases lost by a live worker", logs.split("has taken over").length - 1);

cluster.isKept = violations.length > 0;
print(table([...tally].map(([what, count]) => [what, String(count)])));
const seconds = Math.round((performance.now() - start) / 1000);
print(`\n${ids.length} features, ${names.length} workers, seed ${options.seed}, ${seconds} s`);
print(
  cluster.isKept ? [...violations, `The files are in ${cluster.scratch}`].join("\n") : "Every invariant held",
);
if (cluster.isKept) Deno.exitCode = 1;
