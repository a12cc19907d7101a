// What a long queue costs a team of 50 simulated workers: a claim, and `status <id>`.
import { stamp } from "../../src/core/documents/journal.ts";
import { MAIN_QUEUE, type QueueEvent } from "../../src/core/queue.ts";
import { openProject } from "../../src/engine/feature/project.ts";
import { readQueue } from "../../src/engine/feature/queue.ts";
import { claim, offers, pendingIds } from "../../src/engine/loop/intake.ts";
import { Team } from "../../src/engine/team/team.ts";
import { repeat } from "../../src/store/postgres/heartbeat.ts";
import { Cluster, VARIABLE } from "../team/cluster.ts";
import { figure, reportFigures } from "./support/figures.ts";

const SIMULATED_WORKERS = 50;
const ROUNDS = 9;

async function costsWith(queued: number): Promise<{ claim: number; status: number }> {
  await using cluster = await Cluster.create({ agentSeconds: 0, lease: 60 });
  const [model = ""] = await cluster.queue(1);
  Deno.env.set(VARIABLE, cluster.postgres.url);
  const project = await openProject(cluster.rootOf("person"));
  await using simulated = new AsyncDisposableStack();
  const join = async (team = new Team(project.repository, project.config, VARIABLE)): Promise<Team> => {
    simulated.use((await team.store.open()).database);
    return team;
  };

  const { store, queue } = await join(project.team);
  const ids = Array.from({ length: queued - 1 }, (_, n) => `copy${n}`);
  const lines = await store.read(model);
  for (const id of ids) await store.append(id, 0, lines);
  const events = ids.map((id): QueueEvent => (
    { type: "listed", entry: { id, description: id, status: "pending", auto_approve: true } }
  ));
  await queue.append((await store.read(MAIN_QUEUE)).length, await readQueue(project), events);

  // Each has connections of its own, holds a feature, and notes a tool call every second.
  for (let n = 0; n < SIMULATED_WORKERS; n++) {
    const worker = await join();
    const id = simulated.use(await worker.queue.next())?.feature ?? "";
    simulated.use(await worker.store.lease(id));
    const line = JSON.stringify(stamp([{ type: "tool_called", call: id, name: "Read" }])[0]);
    let position = lines.length;
    simulated.use(repeat(() => worker.store.append(id, position++, [line]), 1000));
  }

  return {
    claim: await medianMs(async () => {
      for await (const offer of offers(project, await pendingIds(project))) {
        if (simulated.use((await claim(project, offer))?.lease)) return;
      }
      throw new Error("Nothing was claimed");
    }),
    status: await medianMs(() => cluster.run("person", "status", model)),
  };
}

async function medianMs(work: () => Promise<unknown>): Promise<number> {
  const times: number[] = [];
  while (times.length < ROUNDS) {
    const start = performance.now();
    await work();
    times.push(performance.now() - start);
  }
  return times.sort((a, b) => a - b)[ROUNDS >> 1] ?? NaN;
}

const [short, long] = [await costsWith(100), await costsWith(10_000)];
reportFigures([
  figure("A claim, 10,000 queued over 100", long.claim, short.claim, "≤", 2),
  figure("`status <id>`, 10,000 queued over 100", long.status, short.status, "≤", 2),
]);
