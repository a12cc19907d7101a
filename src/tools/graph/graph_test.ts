import assert from "node:assert/strict";
import { join } from "node:path";
import * as fc from "fast-check";
import { codeRepository } from "../../../tests/support/code_repository.ts";
import { countTokens } from "../../core/text.ts";
import { listFolder, writeAtomic } from "../../exec/system/files.ts";
import { indexGraph, openGraph } from "./graph.ts";
import { renderImpact } from "./impact.ts";

const LIBRARY = {
  "src/dates.ts": "export function addDays(date, days) {}",
  "src/loans.ts":
    `import { addDays } from "./dates";\nexport function renewLoan(id) { addDays(); }\nexport class Loan { close() {} }`,
  "src/fines.ts": `import { addDays } from "./dates";\nexport function chargeFine() {}`,
  "src/index.ts": `export * from "./loans";\nexport * from "./fines";`,
  "app/renew.ts": `import { renewLoan } from "../src";\nexport function handle() { renewLoan(); }`,
  "app/pay.ts": `import { chargeFine } from "../src";`,
  "app/all.ts": `import * as everything from "../src";`,
  "app/main.ts": `import { handle } from "./renew";`,
  "tests/loans.test.ts": `import { renewLoan } from "../src/loans";\nfunction renewLoanTwice() {}`,
};

Deno.test("openGraph() leaves out ignored, binary, huge, linked and deleted files", async () => {
  using repo = codeRepository({
    ".gitignore": "out/",
    "kept.ts": "",
    "gone.ts": "",
    "big.js": "1;".repeat(600_000),
  });
  repo.write({
    "out/a.ts": "",
    "new ü.py": "",
    "gone.ts": null,
    "video.ts": "G\0\0",
    "node_modules/a/a.js": "",
  });
  Deno.symlinkSync("kept.ts", join(repo.root, "link.ts"));
  assert.deepEqual([...(await openGraph(repo)).files.keys()], ["kept.ts", "new ü.py"]);
  assert.deepEqual((await indexGraph(repo)).skipped, [{ path: "big.js", reason: "huge" }, {
    path: "video.ts",
    reason: "binary",
  }]);
});

Deno.test("indexGraph() parses a content once, across commits, moves and worktrees", async () => {
  using repo = codeRepository(LIBRARY);
  const progress = [];
  assert.equal((await indexGraph(repo, { onProgress: (...step) => progress.push(step) })).parsed, 9);
  assert.deepEqual(progress, [[0, 9], [9, 9]]);
  repo.write({ "src/dates.ts": "export function addWeeks() {}" });
  assert.equal((await indexGraph(repo)).parsed, 1);
  repo.commit({ "app/main.ts": null, "app/start.ts": LIBRARY["app/main.ts"] });
  const dir = join(repo.scratch, "other");
  repo.git("worktree", "add", "--detach", dir, "HEAD~");
  for (const options of [{}, { dir }, { tree: "HEAD~" }]) {
    assert.equal((await indexGraph(repo, options)).parsed, 0);
  }
  for (const [options, name] of [[{}, "addWeeks"], [{ dir }, "addDays"], [{ tree: "HEAD~" }, "addDays"]]) {
    assert.equal((await openGraph(repo, options)).files.get("src/dates.ts").definitions[0].name, name);
  }
});

Deno.test("openGraph() rebuilds a damaged cache", async () => {
  using repo = codeRepository(LIBRARY);
  const { edges } = await openGraph(repo);
  const folder = join(repo.stateDir, "graph");
  for (const { name } of listFolder(folder)) writeAtomic(join(folder, name), "rubbish ".repeat(999));
  assert.deepEqual((await openGraph(repo)).edges, edges);
});

const name = fc.constantFrom("A", "B");
const file = fc.constantFrom("a", "b", "c");
const STATEMENTS = {
  ts: (
    n,
    f,
  ) => [
    `import { ${n} } from "./${f}";`,
    `export * from "./${f}";`,
    `export { ${n} } from "./${f}";`,
    `export class ${n} {}`,
  ],
  py: (n, f) => [`from ${f} import ${n}`, `from ${f} import *`, `import ${f}`, `class ${n}: pass`],
  rs: (n, f) => [`mod ${f};`, `use crate::${f}::${n};`, `pub use ${f}::*;`, `struct ${n};`],
  go: (n, f) => [`func ${f}() { ${n}() }`, `var _ ${n}`, `func ${n}() {}`, `type ${n} int`],
};

for (const [extension, statements] of Object.entries(STATEMENTS)) {
  Deno.test(`a refresh gives the same graph as a cold index, after any edits to .${extension} files`, async () => {
    const opening = extension === "go" ? ["package p"] : [];
    const content = fc.array(fc.tuple(name, file, fc.nat(3)), { maxLength: 3 })
      .map((lines) => [...opening, ...lines.map(([n, f, kind]) => statements(n, f)[kind])].join("\n"));
    using repo = codeRepository();
    let run = 0;
    await fc.assert(
      fc.asyncProperty(file, fc.option(content, { freq: 12 }), async (stem, text) => {
        repo.write({ [`${stem}.${extension}`]: text });
        const cold = { ...repo, stateDir: join(repo.scratch, `cold${run++}`) };
        const [ours, fresh] = await Promise.all([openGraph(repo), openGraph(cold)]);
        assert.deepEqual(ours.edges, fresh.edges);
        assert.deepEqual(await indexGraph(repo), await indexGraph(cold));
      }),
      { seed: 2, numRuns: 60, endOnFailure: true },
    );
  });
}

Deno.test("a refresh sees a name move behind an index file that has not changed", async () => {
  using repo = codeRepository(LIBRARY);
  await indexGraph(repo);
  repo.write({
    "src/fines.ts": `${LIBRARY["src/fines.ts"]}\nexport function renewLoan() {}`,
    "src/loans.ts": "",
  });
  assert.deepEqual((await openGraph(repo)).edgesFrom("app/renew.ts").map(({ to }) => to), [
    "src/index.ts",
    "src/fines.ts",
  ]);
});

Deno.test("query() puts the named definition first, whatever form its words take", async () => {
  using repo = codeRepository(LIBRARY);
  const graph = await openGraph(repo);
  for (const words of ["renewLoan", "RENEW_LOAN", "how are loans renewed?", "renewing (a) loan*"]) {
    const [first] = JSON.parse(graph.query(words, { budget: 500, json: true })).files;
    assert.deepEqual([first.path, first.symbols[0].name], ["src/loans.ts", "renewLoan"], words);
    assert.equal(first.used_by.paths[0], "app/renew.ts");
  }
  assert.equal(graph.query("zebra", { budget: 500 }), "");
});

Deno.test("map() starts with what most code leans on", async () => {
  using repo = codeRepository(LIBRARY);
  const lines = (await openGraph(repo)).map({ budget: 2000 }).split("\n");
  assert.deepEqual(lines.slice(0, 3), [
    "9 source files: app/ 4, src/ 4, tests/ 1",
    "src/dates.ts",
    "  1: export function addDays(date, days)",
  ]);
});

Deno.test("no report outgrows its budget, and each says what it leaves out", async () => {
  using repo = codeRepository(LIBRARY);
  const graph = await openGraph(repo);
  const reports = [
    (it) => graph.map(it),
    (it) => graph.query("loan fine", it),
    (it) => renderImpact(graph.impact(["src/dates.ts"], 5), it),
  ];
  fc.assert(
    fc.property(
      fc.constantFrom(...reports),
      fc.integer({ min: 1, max: 400 }),
      fc.boolean(),
      (report, budget, json) => {
        fc.pre(!json || budget >= 20);
        const text = report({ budget, json });
        assert.ok(countTokens(`${text}\n`) <= budget);
        if (json) assert.equal(JSON.parse(text).omitted > 0, text !== report({ budget: Infinity, json }));
        else if (text && !report({ budget: Infinity }).endsWith(text)) {
          assert.match(
            text,
            /\d more; raise --budget$/,
          );
        }
      },
    ),
    { seed: 3, numRuns: 500 },
  );
});

Deno.test("impact() passes through an index file only to those who use the changed names", async () => {
  using repo = codeRepository(LIBRARY);
  const graph = await openGraph(repo);
  const reach = (paths, depth) =>
    graph.impact(paths, depth).dependents.map((it) => `${it.depth} ${it.path} < ${it.through}`);
  const direct = ["app/renew.ts", "src/index.ts", "tests/loans.test.ts"].map((path) =>
    `1 ${path} < src/loans.ts`
  );
  assert.deepEqual(reach(["src/loans.ts"], 0), []);
  assert.deepEqual(reach(["src/loans.ts"], 1), direct);
  assert.deepEqual(reach(["src/lo*.ts"], 99), [
    ...direct,
    "2 app/all.ts < src/index.ts",
    "2 app/main.ts < app/renew.ts",
  ]);
  assert.ok(reach(["src/index.ts"], 1).includes("1 app/pay.ts < src/index.ts"));
  assert.deepEqual(graph.impact(["tests/", "new.ts"]), {
    changed: ["tests/loans.test.ts"],
    unknown: ["new.ts"],
    dependents: [],
  });
});

Deno.test("openGraph() merges graphify's graph in either shape, and warns of one it cannot use", async () => {
  using repo = codeRepository({ "a.rb": "def pay\nend", "lib/b.rb": "", "notes.md": "" });
  const nodes = [
    { id: "a", label: "pay()", source_file: "a.rb", source_location: "L1" },
    { id: "b", label: "Ledger", source_file: "/home/someone/shop/lib/b.rb", source_location: null },
    { id: "c", label: "Refund policy", source_file: "notes.md", source_location: "L3" },
  ];
  const links = [
    { source: "b", target: "a", _src: "a", _tgt: "b", relation: "calls", source_location: "L2" },
    { source: "c", target: "a", relation: "rationale_for" },
    { source: "b", target: "a", relation: "calls", confidence: "AMBIGUOUS" },
    { source: "a", target: "missing", relation: "imports" },
  ];
  const open = (content) => (repo.write({ "graphify-out/graph.json": content }), openGraph(repo));
  for (
    const shape of [{ nodes, links, built_at_commit: repo.git("rev-parse", "HEAD") }, { nodes, edges: links }]
  ) {
    const graph = await open(shape);
    assert.deepEqual(graph.edges.map((it) => [it.from, it.to, it.line, it.graphify]), [[
      "a.rb",
      "lib/b.rb",
      2,
      "calls",
    ]]);
    assert.deepEqual([graph.graphifyVersion, graph.warnings], ["unknown", []]);
    assert.equal(graph.query("refunds", { budget: 99 }), "notes.md\n  3: Refund policy");
    assert.equal(graph.files.get("a.rb").definitions.length, 1);
  }
  assert.match((await open({ nodes, links, built_at_commit: "0123abc" })).warnings[0], /another commit/);
  for (const broken of ["{", "[]", { nodes: [{ id: "x", source_file: "elsewhere.rb" }] }]) {
    const graph = await open(broken);
    assert.deepEqual([graph.graphifyVersion, graph.edges], [undefined, []]);
    assert.match(graph.warnings[0], /graph\.json is left out/);
  }
});
