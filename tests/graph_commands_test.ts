// `graph`, `check` and `score`, through the built program.
import assert from "node:assert/strict";
import { join } from "node:path";
import { codeRepository } from "./support/code_repository.ts";

const SHOP = {
  "db/rows.ts": "export function loadRows() {}\n",
  "app/main.ts": `import { loadRows } from "../db/rows";\n`,
  "domain/loan.ts": "export class Loan {}\n",
  ".harness/rules.toml": `[layers]\ndomain = ["domain/**"]\ndb = ["db/**"]
    [[rules.forbidden]]\nfrom = "domain"\nto = "db"\nreason = "Keep storage out"`,
};

Deno.test("graph index has every grammar built in, and works before the first commit", async () => {
  using repo = codeRepository({
    ...{ "a.ts": "class A {}", "a.tsx": "class A {}", "a.js": "class A {}", "a.java": "class A {}" },
    ...{ "a.py": "A = 1", "a.go": "package a\ntype A int", "a.rs": "struct A;", "a.rb": "class A" },
  }, { commit: false });
  assert.deepEqual(await repo.cli(["graph", "index"]), {
    code: 0,
    stdout: "8 files, 8 symbols, 0 edges; 8 files parsed\n",
    stderr: "",
  });
  assert.equal(repo.git("status", "--porcelain").split("\n").length, 8);
});

Deno.test("several processes index a large tree at once, on threads, and agree", async () => {
  const unit = (n) =>
    `import "./u${(n + 1) % 300}";\nexport function f${n}() {}\n// ${"padding ".repeat(1000)}\n`;
  using repo = codeRepository(
    Object.fromEntries(Array.from({ length: 300 }, (_, n) => [`u${n}.ts`, unit(n)])),
  );
  const runs = await Promise.all([1, 2, 3].map(() => repo.cli(["graph", "index", "--json"])));
  for (const { code, stdout, stderr } of runs) {
    assert.equal(code, 0, stderr);
    const { files, symbols, edges } = JSON.parse(stdout);
    assert.deepEqual([files, symbols, edges], [300, 300, 300]);
  }
  assert.ok(runs.some(({ stderr }) => stderr.includes("Indexing: 300 of 300 files")));
});

Deno.test("graph query, map and impact answer from a subfolder and see unsaved work", async () => {
  using repo = codeRepository(SHOP);
  const graph = async (...args) => (await repo.cli(["graph", ...args], { cwd: "app" })).stdout;
  assert.equal(
    await graph("query", "load", "rows"),
    "db/rows.ts\n  1: export function loadRows()\n  used by: app/main.ts\n",
  );
  repo.write({ "app/late.ts": "function lateFee() {}" });
  assert.match(await graph("map", "--budget", "200"), /lateFee/);
  const impact = "1 dependent of db/rows.ts\nDepth 1:\n  app/main.ts:1 uses loadRows from db/rows.ts\n";
  for (const path of ["../db/rows.ts", "db/rows.ts", "../db", join(repo.root, "db/rows.ts")]) {
    assert.equal(await graph("impact", path), impact);
  }
  repo.write({ "db/rows.ts": null });
  assert.equal(await graph("impact", "../db/rows.ts"), impact);
});

Deno.test("check and score exit 1 for a new violation, and score logs each evaluation", async () => {
  using repo = codeRepository(SHOP);
  const env = { HARNESS_GATE_LOG: join(repo.scratch, "logs/gate.jsonl"), HARNESS_GATE_BLOCKING: "1" };
  const score = ["score", "--against", "main", "--fail-on", "check_violations>0,new_duplication>0"];
  assert.deepEqual(await repo.cli(["check"]), { code: 0, stdout: "0 violations\n", stderr: "" });
  assert.equal((await repo.cli(score, { env })).code, 0);

  repo.write({ "domain/loan.ts": SHOP["app/main.ts"] });
  const violation =
    "domain/loan.ts:1: forbidden: uses db/rows.ts, but domain must not depend on db. Keep storage out\n";
  assert.deepEqual(await repo.cli(["check", "--against", "main"], { cwd: "db" }), {
    code: 1,
    stdout: `${violation}1 new violation against main\n`,
    stderr: "",
  });
  const failed = await repo.cli(score, { env });
  assert.equal(failed.code, 1);
  assert.ok(failed.stdout.endsWith(`${violation}Failed: check_violations>0\n`));

  const log = Deno.readTextFileSync(env.HARNESS_GATE_LOG).trim().split("\n").map((line) => JSON.parse(line));
  assert.deepEqual(log.map((it) => [it.outcome, it.metrics.check_violations, it.blocking]), [[
    "pass",
    0,
    true,
  ], ["fail", 1, true]]);
  const unlogged = await repo.cli(["score", "--json"], { env: { HARNESS_GATE_LOG: repo.scratch } });
  assert.deepEqual([unlogged.code, JSON.parse(unlogged.stdout).violations.length], [0, 1]);
  assert.match(unlogged.stderr, /Cannot write the gate log/);
});

Deno.test("bad input exits 2 and names the cause", async () => {
  using repo = codeRepository(SHOP);
  const refused = async (args, message) => {
    const { code, stdout, stderr } = await repo.cli(args);
    assert.deepEqual([code, stdout], [2, ""], stderr);
    assert.match(stderr, message);
  };
  await refused(["graph", "query", "?!"], /has no words/);
  await refused(["graph", "map", "--budget", "0"], /whole number/);
  await refused(["graph", "impact", "nowhere.ts"], /No file matches nowhere\.ts/);
  await refused(["graph", "impact", "../x"], /outside the repository/);
  await refused(["check", "--against", "--all"], /no such commit/);
  await refused(["check", "--rules", "db"], /my repo é\/db: /);
  await refused(["score", "--rules", "missing.toml"], /no rules file/);
  await refused(["score", "--fail-on", "check_violations"], /Keep the quotes/);
  repo.write({ ".harness/rules.toml": null });
  await refused(["check"], /There is no \.harness\/rules\.toml/);
});
