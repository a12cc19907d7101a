import assert from "node:assert/strict";
import * as fc from "fast-check";
import { treeOf } from "../../../tests/support/memory_tree.ts";
import { configSchema } from "../../core/config.ts";
import { dependencyChanges, readDependencies } from "./dependencies.ts";

const MANIFESTS = configSchema.parse({}).versioning.manifests;
import { severityOf } from "./severity.ts";

const PROJECT = {
  "package.json":
    `{ "version": "1.0.0", "workspaces": ["web"], "dependencies": { "a": "^1.0.0", "web": "*", "b": "file:../b" },
    "peerDependencies": { "a": ">=1" } }`,
  "web/package.json": '{ "name": "web", "devDependencies": { "c": "~2.1.0", "d": "workspace:*" } }',
  "test/fixtures/package.json": "{ broken",
  "deno.jsonc": '{ // imports\n "imports": { "e": "jsr:@std/e@^1", "@/": "./src/" }, }',
  "requirements-dev.txt":
    "Py_Test[x] >= 7, <8 ; os_name == 'nt' # why\n-r other.txt\n-e .\n./local\nf==1.0 \\\n  --hash=sha256:0\ng\n",
  "pyproject.toml": `[project]\nname = "me"\nversion = "1.0.0"\ndependencies = ["h~=1.4", "me[x]", "near"]
[tool.uv.sources]\nnear = { workspace = true }
[tool.poetry.group.dev.dependencies]\npython = "^3.9"\ni = { version = "^2" }\nj = { path = "j" }\n`,
  "go.mod":
    `module m\ngo 1.22\nrequire x.io/k v1.0.0\nrequire (\n\tx.io/l v0.2.0 // indirect\n\tx.io/m v1.0.0\n\tx.io/n v1.0.0\n)
replace x.io/m => ../m\nreplace x.io/n v1.0.0 => y.io/n v1.1.0\nexclude x.io/k v0.9.0\n`,
  "Cargo.toml": '[workspace.dependencies]\no = "0.3"\n',
  "c/Cargo.toml":
    `[package]\nversion = "1.0.0"\n[dependencies]\no.workspace = true\np = { path = "../p", version = "1" }
[target.'cfg(unix)'.dev-dependencies.q]\npackage = "real"\nversion = "2"\n`,
};

Deno.test("every kind of manifest is read, however it is saved", async () => {
  const windows = Object.entries(PROJECT).map((
    [path, text],
  ) => [path, `\uFEFF${text.replaceAll("\n", "\r\n")}`]);
  for (const files of [PROJECT, Object.fromEntries(windows)]) {
    assert.deepEqual(await readDependencies(treeOf(files), MANIFESTS), {
      "package.json:a": ">=1 || ^1.0.0",
      "web/package.json:c": "~2.1.0",
      "deno.jsonc:e": "jsr:@std/e@^1",
      "requirements-dev.txt:py-test": ">=7,<8",
      "requirements-dev.txt:f": "==1.0",
      "requirements-dev.txt:g": "*",
      "pyproject.toml:h": "~=1.4",
      "pyproject.toml:i": "^2",
      "go.mod:x.io/k": "v1.0.0",
      "go.mod:x.io/n": "y.io/n@v1.1.0",
      "Cargo.toml:o": "0.3",
      "c/Cargo.toml:o": "0.3",
      "c/Cargo.toml:real": "2",
    });
  }
  assert.deepEqual(await readDependencies(treeOf(PROJECT), ["deno.json"]), {
    "deno.jsonc:e": "jsr:@std/e@^1",
  });
  assert.deepEqual(await readDependencies(treeOf(PROJECT), []), {});
});

Deno.test("a manifest that does not parse is named, if the feature has changed it", async () => {
  await assert.rejects(
    readDependencies(treeOf({ "a/package.json": "{\n]" }), MANIFESTS, ["a/package.json"]),
    /Cannot read a\/package.json: .* line 2/,
  );
  const template = treeOf({ "Cargo.toml": "[a" });
  await assert.rejects(readDependencies(template, MANIFESTS, ["Cargo.toml"]), /Cannot read Cargo.toml/);
  assert.deepEqual(await readDependencies(template, MANIFESTS), {});
});

Deno.test("changes are sorted by name, with null for a missing side", () => {
  assert.deepEqual(
    dependencyChanges({ "go.mod:c": "v1.0.0", "go.mod:b": "v1.0.0" }, {
      "go.mod:c": "v1.0.1",
      "go.mod:a": "v1.0.0",
    }),
    [
      { name: "go.mod:a", from: null, to: "v1.0.0", kind: "added", severity: "minor" },
      { name: "go.mod:b", from: "v1.0.0", to: null, kind: "removed", severity: "major" },
      { name: "go.mod:c", from: "v1.0.0", to: "v1.0.1", kind: "bumped", severity: "patch" },
    ],
  );
});

Deno.test("severity follows each ecosystem's ranges", () => {
  const rows = {
    "package.json": [
      ["^1.2.0", "^2.0.0", "major"],
      ["^2.0.0", "^1.9.0", "major"],
      ["^1.2.0", "~1.3.0", "minor"],
      ["1.2.0", "^1.2.0", "patch"],
      ["^0.2.1", "^0.3.0", "major"],
      ["^0.2.1", "^0.2.5", "patch"],
      ["0.0.1", "0.0.2", "major"],
      ["^1", ">=1", "major"],
      ["^1", "^1 || ^2", "major"],
      ["^1", "*", "major"],
      ["*", "^1", "unknown"],
      ["^1", "latest", "unknown"],
      ["2.0.0-rc.1", "^2.0.0", "patch"],
      ["^1", "npm:other@^1", "major"],
      [">=1.1", ">=1.2", "minor"],
    ],
    "deno.json": [["npm:@a/b@1.0.0/c", "npm:@a/b@1.1.0/c", "minor"], [
      "https://x.io/std@0.1.0/a.ts",
      "https://x.io/std@0.2.0/a.ts",
      "major",
    ]],
    "requirements.txt": [
      ["==1.4", "==1.5.post1", "minor"],
      [">=1,<2", ">=1,<3", "major"],
      ["<2,>=1.1", "<2,>=1.2,!=1.3", "minor"],
      ["~=1.4", "==1.4.*", "patch"],
      ["==1.2.3.4", "==2.0rc1", "major"],
    ],
    "Cargo.toml": [["1", "1.2", "minor"], ["0.3", "0.4", "major"], ["0.3", "=0.3.2", "patch"]],
    "go.mod": [["v0.1.0", "v0.2.0", "major"], [
      "v0.0.0-20240101000000-abc",
      "v0.0.0-20250101000000-def",
      "patch",
    ]],
  };
  for (const [file, cases] of Object.entries(rows)) {
    for (const [from = "", to = "", expected] of cases) {
      assert.equal(severityOf(file, from, to), expected, `${from} to ${to}`);
    }
  }
});

Deno.test("a move is major just when the first number that is not zero changes", async () => {
  const version = fc.tuple(fc.nat(2), fc.nat(2), fc.nat(2));
  const notation = fc.constantFrom(["package.json", "^"], ["requirements.txt", "=="], ["Cargo.toml", ""], [
    "go.mod",
    "v",
  ]);
  const line = (parts: number[]) => parts.slice(0, parts.findIndex(Boolean) + 1).join();
  const property = fc.property(version, version, notation, (a, b, [file, prefix]) => {
    assert.equal(
      severityOf(file, prefix + a.join("."), prefix + b.join(".")) === "major",
      line(a) !== line(b),
    );
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
});

Deno.test("any text is given some severity", async () => {
  const spec = fc.string({ unit: fc.constantFrom(..."0129.*^~<>=!,| -xv@") });
  const property = fc.property(
    fc.constantFrom("package.json", "Cargo.toml"),
    spec,
    spec,
    (file, from, to) => {
      assert.match(severityOf(file, from, to), /^(?:major|minor|patch|unknown)$/);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 2000 });
});
