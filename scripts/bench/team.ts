// What a team gains from eight workers, with agents that take 5 s. Takes the number of features to build.
import { setTimeout as sleep } from "node:timers/promises";
import { notice } from "../../src/exec/system/output.ts";
import { Cluster } from "../team/cluster.ts";
import { figure, reportFigures } from "./support/figures.ts";

const FEATURES = Number(Deno.args[0] ?? 64);
const AGENT_SECONDS = 5;
/** The quick track has the fewest calls, so the harness's own time counts for most on it. */
const CALLS = 2;

/** From the start of the workers until the remote has every feature's branch. */
async function timeToBuild(workers: number): Promise<number> {
  await using cluster = await Cluster.create({ agentSeconds: AGENT_SECONDS, lease: 60 });
  await cluster.queue(FEATURES, "--track", "quick");
  const names = Array.from({ length: workers }, (_, n) => `worker${n}`);
  for (const name of names) await cluster.clone(name);
  const start = performance.now();
  for (const name of names) cluster.startWorker(name);
  while (await cluster.pushed() < FEATURES) {
    if (performance.now() - start > FEATURES * 60_000) throw new Error("The workers are stuck");
    await sleep(250);
  }
  return performance.now() - start;
}

const eight = await timeToBuild(8);
const least = FEATURES * CALLS * AGENT_SECONDS;
notice(`Eight workers took ${Math.round(eight / 1000)} s. One takes over ${least} s, and starts now`);
reportFigures([figure(`${FEATURES} features, 1 worker over 8`, await timeToBuild(1), eight, "≥", 6.5)]);
