// What a team gains from eight workers, with agents that take 5 s. Takes the number of features to build.
import { setTimeout as sleep } from "node:timers/promises";
import { Cluster } from "../team/cluster.ts";
import { figure, reportFigures } from "./support/figures.ts";

const FEATURES = Number(Deno.args[0] ?? 64);

async function timeToBuild(workers: number): Promise<number> {
  await using cluster = await Cluster.create({ agentSeconds: 5, lease: 60 });
  await cluster.queue(FEATURES);
  const names = Array.from({ length: workers }, (_, n) => `worker${n}`);
  for (const name of names) await cluster.clone(name);
  const start = performance.now();
  for (const name of names) cluster.startWorker(name);
  while (await cluster.pushed() < FEATURES) {
    if (performance.now() - start > FEATURES * 120_000) throw new Error("The workers are stuck");
    await sleep(500);
  }
  return performance.now() - start;
}

reportFigures([
  figure(`${FEATURES} features, 1 worker over 8`, await timeToBuild(1), await timeToBuild(8), "≥", 6.5),
]);
