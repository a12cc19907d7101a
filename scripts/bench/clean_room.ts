// What confinement and the clean room cost: a sandboxed process, and a clean checkout beside a large set-up.
import { join } from "node:path";
import { configSchema } from "../../src/core/config.ts";
import { openProject } from "../../src/engine/feature/project.ts";
import { startFeature } from "../../src/engine/start.ts";
import { ClonePool } from "../../src/engine/workspaces/pool.ts";
import { createRunner } from "../../src/exec/runner.ts";
import { readText, writeAtomic } from "../../src/exec/system/files.ts";
import { commitAll, run, scratchRepository } from "../corpus.ts";
import { type Figure, figure, reportFigures } from "./support/figures.ts";
import { median } from "./support/measure.ts";

const [PACKAGES, FILES_EACH, FEATURES] = [200, 100, 5];
const { signal } = new AbortController();

async function timed(work: () => Promise<unknown>): Promise<{ ms: number }> {
  const start = performance.now();
  await work();
  return { ms: performance.now() - start };
}

async function sandboxCost(): Promise<Figure> {
  using repository = await scratchRepository((root) => writeAtomic(join(root, "a.txt"), ""));
  const costs = { true: [] as { ms: number }[], false: [] as { ms: number }[] };
  for (let round = 0; round < 41; round++) {
    for (const enabled of [true, false]) {
      const runner = createRunner({ repository, config: configSchema.parse({ sandbox: { enabled } }) });
      if ((await runner.confinement()).confined !== enabled) throw new Error("No sandbox can start here");
      const job = { command: ["true"], cwd: "/", timeout: 10, signal, onStdout() {}, onStderr() {} };
      costs[`${enabled}`].push(await timed(() => runner.run({ ...job, policy: { kind: "check" } })));
    }
  }
  const [confined, plain] = [median(costs.true, "ms"), median(costs.false, "ms")];
  return {
    name: "What the sandbox adds to a process",
    result: `${Math.round(confined - plain)} ms`,
    target: { text: "< 25 ms", met: confined - plain < 25 },
    detail: `${Math.round(confined)} ms / ${Math.round(plain)} ms`,
  };
}

/** The real `npm ci`, from archives in the repository, so that no network is timed. */
async function cleanRoomCost(): Promise<Figure[]> {
  const count = Deno.makeTempFileSync();
  const setup = `echo >> ${count}; npm ci --offline --no-audit`;
  using repository = await scratchRepository((root) => {
    writeAtomic(join(root, ".gitignore"), "node_modules\n");
    writeAtomic(join(root, "harness.config.json"), JSON.stringify({ workspace: { setup } }));
  });
  const { root } = repository;
  await addPackages(root);
  const project = await openProject(root);
  using clones = new ClonePool();
  const shows: { ms: number }[] = [];
  for (let number = 0; number < FEATURES; number++) {
    const feature = await startFeature(project, `feature ${number}`);
    const { tree } = feature.facts().progress.base;
    for (const task of [undefined, "task", undefined]) {
      using clone = clones.borrow(feature, { signal, task });
      const cost = await timed(() => clone.show(tree));
      if (clone.broken) throw new Error(clone.broken.output);
      if (task === undefined) shows.push(cost);
    }
  }
  const runs = readText(count)?.length;
  const { ms: install } = await timed(() => run(["npm", "ci", "--offline", "--no-audit"], root));
  return [
    {
      name: `Runs of the set-up for ${FEATURES} features`,
      result: `${runs}`,
      target: { text: "1", met: runs === 1 },
      detail: "",
    },
    figure(
      `A clean room over the set-up, at ${PACKAGES * FILES_EACH} files`,
      median(shows.slice(1), "ms"),
      install,
      "≤",
      0.2,
    ),
  ];
}

async function addPackages(root: string): Promise<void> {
  const names = Array.from({ length: PACKAGES }, (_, n) => `p${n}`);
  for (const name of names) {
    writeAtomic(join(root, "package/package.json"), JSON.stringify({ name, version: "1.0.0" }));
    for (let n = 1; n < FILES_EACH; n++) {
      writeAtomic(join(root, `package/${n}.js`), `exports.${name} = ${n};\n`.repeat(100));
    }
    await run(["tar", "czf", `${name}.tgz`, "package"], root);
  }
  Deno.removeSync(join(root, "package"), { recursive: true });
  const dependencies = Object.fromEntries(names.map((name) => [name, `file:${name}.tgz`]));
  writeAtomic(join(root, "package.json"), JSON.stringify({ dependencies }));
  await run(["npm", "install", "--offline", "--no-audit", "--package-lock-only"], root);
  await commitAll(root, "Add packages");
}

reportFigures([await sandboxCost(), ...await cleanRoomCost()]);
