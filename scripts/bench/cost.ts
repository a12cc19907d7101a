// What everyday use costs, in counts and in CPU time. Words on the command line choose among the rows.
import { join } from "node:path";
import { buildTaskGraph } from "../../src/core/schedule.ts";
import { parsePlan } from "../../src/core/documents/plan.ts";
import { countTokens } from "../../src/core/text.ts";
import type { Repository } from "../../src/exec/git/repository.ts";
import { listFolder, readText, remove, writeAtomic } from "../../src/exec/system/files.ts";
import { ROOT } from "../project.ts";
import { type Figure, figure, reportFigures } from "./support/figures.ts";
import { measureLoop } from "./support/loop_run.ts";
import { type Cost, emptyDeno, measure, median, medians, type Subject } from "./support/measure.ts";
import { harness, multiply, queue, smallFeatures } from "./support/small_features.ts";
import { PROGRAM } from "../tools.ts";

const ROUNDS = 5;

function command({ root }: Repository, ...args: string[]): Subject {
  return { command: [PROGRAM, ...args], cwd: root };
}

function count(name: string, found: number, most: number): Figure {
  return { name, result: `${found}`, target: { text: `≤ ${most}`, met: found <= most }, detail: "" };
}

async function overFloor(name: string, subject: Subject, bound?: number): Promise<Figure> {
  const { ours, floor } = await medians(ROUNDS, { ours: subject, floor: emptyDeno() });
  return figure(`${name}, over the floor`, ours.cpuMs, floor.cpuMs, bound ? "≤" : undefined, bound);
}

async function fiveFeatures(): Promise<Figure[]> {
  const runs = Deno.makeTempFileSync();
  using repository = await smallFeatures({ check: `echo >>${runs}` });
  await queue(repository, "a", "b", "c", "d", "e");
  await harness(repository, "loop", "--fail-on-parked");
  const { spend } = JSON.parse(await harness(repository, "status", "a", "--json"));
  const suites = readText(runs)?.length ?? 0;
  remove(runs);
  return [
    count("Agent calls for a small feature of one task", spend.calls, 4),
    count("Runs of the suite for five such features", suites, 6),
    await overFloor("`--version`", command(repository, "--version"), 2),
    await overFloor("`status` with five features", command(repository, "status"), 7),
  ];
}

async function longQueue(): Promise<Figure[]> {
  using added = await smallFeatures();
  await queue(added, "a");
  await multiply(added, "a", 999, "pending");
  using written = await smallFeatures();
  const features = Array.from({ length: 1000 }, (_, n) => ({ id: `f${n}`, description: "Add a file" }));
  writeAtomic(join(written.root, "specs/_queue.json"), JSON.stringify({ features }));
  const figures = [
    await overFloor("`queue list` with 1,000 written into its file", command(written, "queue", "list"), 25),
    await overFloor("`queue list` with 1,000 added", command(added, "queue", "list"), 25),
  ];
  // This voids every kept summary.
  writeAtomic(join(added.root, "harness.config.json"), JSON.stringify({ checks: { test: ":" } }));
  return [
    ...figures,
    await overFloor("The same, after an edit of the config", command(added, "queue", "list")),
  ];
}

/** From the request to the commit, in each repository by turns. */
async function oneTaskLoops(
  name: string,
  large: Repository,
  small: Repository,
  bound: number,
): Promise<Figure> {
  const costs = new Map<Repository, Cost[]>([[large, []], [small, []]]);
  for (const id of ["x", "y", "z"]) {
    for (const [repository, samples] of costs) {
      await queue(repository, id);
      // Each round tries its base, as a first feature does.
      remove(join(repository.stateDir, "cache"));
      samples.push(await measure(command(repository, "loop", "--fail-on-parked")));
    }
  }
  const [over = 0, under = 0] = costs.values().map((samples) => median(samples, "cpuMs"));
  return figure(name, over, under, "≤", bound);
}

async function finishedFeatures(): Promise<Figure[]> {
  using none = await smallFeatures();
  using many = await smallFeatures();
  await queue(many, "a");
  await harness(many, "loop", "--fail-on-parked", "--land");
  await multiply(many, "a", 1999, "done");
  return [
    await overFloor(
      "`report` beside 2,000 finished features",
      command(many, "report", "--since", "2999-01-01"),
    ),
    await overFloor("`land --all` beside them", command(many, "land", "--all")),
    await oneTaskLoops("A one-task loop beside them, over one beside none", many, none, 1.5),
  ];
}

async function manyFiles(): Promise<Figure[]> {
  using small = await smallFeatures();
  using large = await smallFeatures({ files: 20_000 });
  return [await oneTaskLoops("A one-task loop at 20,000 files, over one at 200", large, small, 3)];
}

async function fiftyTasks(): Promise<Figure[]> {
  const { cpuMs } = await measureLoop({ tasks: 50 });
  const { floor } = await medians(ROUNDS, { floor: emptyDeno() });
  return [figure("CPU time a task at 50 tasks, over the floor", cpuMs / 50, floor.cpuMs, "≤", 5)];
}

/** On this project's own source. The documents are a few lines each, so the rest is what the harness adds. */
async function promptSizes(): Promise<Figure[]> {
  const prompts = Deno.makeTempDirSync();
  using repository = await smallFeatures({ files: 0, source: join(ROOT, "src"), prompts });
  await harness(repository, "queue", "add", "Show each feature's status in the queue", "--auto-approve");
  await harness(repository, "loop", "--fail-on-parked");
  const figures = listFolder(prompts).map(({ name }) => {
    const prompt = readText(join(prompts, name)) ?? "";
    const shared = countTokens(prompt.slice(0, prompt.search(/^FEATURE: /m)));
    return {
      name: `Tokens in the ${name}'s prompt`,
      result: `${countTokens(prompt)}`,
      detail: `${shared} before the feature's name`,
    };
  });
  remove(prompts);
  return figures;
}

function taskGraph(): Figure[] {
  const bytesAt = (length: number): number => {
    const blocks = Array.from(
      { length },
      (_, n) => `## T\n\`\`\`task\nid: t${100 + n}\nfootprint: [src/]\n\`\`\`\n`,
    );
    const source = { plan_sha256: "", graphify_version: "none", dependency_depth: 1 };
    return JSON.stringify(buildTaskGraph(parsePlan(blocks.join("")).tasks, source)).length;
  };
  const name = "`task-graph.json` for 200 tasks that share a folder, over 20";
  return [figure(name, bytesAt(200), bytesAt(20), "≤", 11, "bytes")];
}

const ROWS = {
  five: fiveFeatures,
  queue: longQueue,
  finished: finishedFeatures,
  files: manyFiles,
  tasks: fiftyTasks,
  prompts: promptSizes,
  graph: taskGraph,
};
const figures: Figure[] = [];
for (const [name, rows] of Object.entries(ROWS)) {
  if (Deno.args.length === 0 || Deno.args.includes(name)) figures.push(...await rows());
}
reportFigures(figures);
