import assert from "node:assert/strict";
import * as fc from "fast-check";
import type { Task } from "./chain.ts";
import { overlap } from "./footprint.ts";
import { awaitedBy, buildTaskGraph, orderByContracts, taskGraphSchema } from "./schedule.ts";

const SOURCE = { plan_sha256: "0", graphify_version: "none", dependency_depth: 1 };

function task(id: string, fields: Partial<Task> = {}): Task {
  const lists = { footprint: [`${id}.js`], produces: [], consumes: [], satisfies: [] };
  return {
    id,
    agent: null,
    estimate: undefined,
    block: "",
    entry: "",
    line: 1,
    keyLines: {},
    ...lists,
    ...fields,
  };
}

function edges(...tasks: Task[]): string[] {
  return buildTaskGraph(tasks, SOURCE).edges.map(({ from, to, reason }) => `${from} > ${to}, ${reason}`);
}

Deno.test("a glob over another task's path is an edge, in plan order", () => {
  const tasks = [task("z", { footprint: ["src/*.js"] }), task("a", { footprint: ["src/a.js"] }), task("m")];
  assert.deepEqual(edges(...tasks), ["z > a, overlap: src/a.js"]);
});

Deno.test("a contract outranks plan order", () => {
  const footprint = ["a.js"];
  const tasks = [
    task("ui", { footprint, consumes: ["api"] }),
    task("server", { footprint, produces: ["api"] }),
  ];
  assert.deepEqual(edges(...tasks), ["server > ui, contract: api"]);
});

Deno.test("manifests that may share a lockfile are an edge", () => {
  const tasks = ["a", "b"].map((id) => task(id, { footprint: [`${id}/Cargo.toml`] }));
  assert.deepEqual(edges(...tasks), ["a > b, overlap: Cargo.lock"]);
});

Deno.test("tasks that all share a file make a chain", () => {
  const tasks = ["a", "b", "c", "d"].map((id) => task(id, { footprint: ["x.js"] }));
  assert.deepEqual(edges(...tasks), ["a > b", "b > c", "c > d"].map((edge) => `${edge}, overlap: x.js`));
});

Deno.test("orderByContracts names the tasks of a cycle and no others", () => {
  const { cycle } = orderByContracts([
    task("own", { produces: ["o"], consumes: ["o", "x"] }),
    task("a", { produces: ["x"], consumes: ["y"] }),
    task("b", { produces: ["y"], consumes: ["x"] }),
  ]);
  assert.deepEqual(cycle?.map(({ id }) => id), ["a", "b"]);
});

Deno.test("a task waits for all that it depends on, and every edge points forwards", async () => {
  const shapes = fc.array(fc.record({
    rank: fc.nat(5),
    needs: fc.uniqueArray(fc.nat(5)),
    footprint: fc.subarray(["a.js", "b.js", "src/", "src/a.js", "**/*.css"], { minLength: 1, maxLength: 2 }),
  }));
  await fc.assert(
    fc.property(shapes, (given) => {
      const tasks = given.map(({ rank, needs, footprint }, index) =>
        task(`t${index}`, {
          footprint,
          produces: [`${rank}`],
          consumes: needs.filter((n) => n < rank).map(String),
        })
      );
      const graph = taskGraphSchema.parse(buildTaskGraph(tasks, SOURCE));
      const has = (a: Task, b: Task) => awaitedBy(graph, b.id, (id) => id !== a.id).includes(a.id);
      assert.deepEqual(graph.order.toSorted(), tasks.map(({ id }) => id).sort());
      assert.ok(graph.edges.every(({ from, to }) => graph.order.indexOf(from) < graph.order.indexOf(to)));
      for (const a of tasks) {
        for (const b of tasks.filter((other) => other !== a)) {
          if (a.produces.some((name) => b.consumes.includes(name))) assert.ok(has(a, b));
          if (overlap(a.footprint, b.footprint)) assert.ok(has(a, b) || has(b, a));
        }
      }
    }),
    { seed: 1 },
  );
});
