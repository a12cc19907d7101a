import assert from "node:assert/strict";
import { TestEngine } from "./support/engine.ts";
import { plan } from "./support/scripted_agent.ts";

const module = (name, ...imports) =>
  `${
    imports.map((other) => `import { ${other} } from "./${other}.js";\n`).join("")
  }export function ${name}() {}\n`;

/** The task graph of a plan with a task for each of `changed`, in a project of these modules and their imports. */
async function taskGraph(modules, changed, config = {}) {
  await using project = await TestEngine.create({
    config,
    files: Object.fromEntries(
      Object.entries(modules).map(([name, imports]) => [`src/${name}.js`, module(name, ...imports)]),
    ),
    script: { planner: () => plan(...changed.map((id) => ({ id, footprint: [`src/${id}.js`] }))) },
  });
  await project.queue("f", { autoApprove: false });
  await project.loop();
  const text = project.read("specs/f/task-graph.json");
  const { tasks, edges } = JSON.parse(text);
  return { text, tasks, edges: edges.map(({ from, to, reason }) => `${from} > ${to} (${reason})`) };
}

Deno.test("imports and shared dependents order tasks, and the same plan gives the same bytes", async () => {
  const modules = { a: [], b: [], c: ["d"], d: [], e: [], both: ["a", "b"] };
  const changed = ["b", "a", "c", "d", "e"];
  const [first, second] = [await taskGraph(modules, changed), await taskGraph(modules, changed)];
  assert.deepEqual(first.edges, [
    "b > a (shared_dependent: src/both.js)",
    "c > d (shared_dependent: src/c.js)",
  ]);
  assert.deepEqual(first.tasks[0].expanded_footprint, ["src/a.js", "src/both.js"]);
  assert.equal(first.text, second.text);
});

Deno.test("dependency_depth says how far a footprint reaches", async () => {
  const modules = { a: [], b: [], near: ["a"], far: ["near", "b"] };
  assert.deepEqual((await taskGraph(modules, ["a", "b"])).edges, []);
  assert.deepEqual((await taskGraph(modules, ["a", "b"], { dependency_depth: 2 })).edges, [
    "a > b (shared_dependent: src/far.js)",
  ]);
});

Deno.test("a hub, and what lies behind it, orders only the task that changes it", async () => {
  const leaves = [..."abcdefgh"];
  const modules = { ...Object.fromEntries(leaves.map((name) => [name, []])), app: leaves, main: ["app"] };
  assert.deepEqual((await taskGraph(modules, ["a", "b", "app"], { dependency_depth: 2 })).edges, [
    "a > app (shared_dependent: src/app.js)",
    "b > app (shared_dependent: src/app.js)",
  ]);
  assert.deepEqual(
    (await taskGraph({ a: [], b: [], c: [], app: ["a", "b", "c"] }, ["a", "b", "c"])).edges,
    [],
  );
});
