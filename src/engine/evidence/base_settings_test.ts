import assert from "node:assert/strict";
import { treesOf } from "../../../tests/support/snapshots.ts";
import { asTheBaseJudged } from "./base_settings.ts";

const BASE = {
  "package.json": { scripts: { test: "sh scripts/run.sh" }, dependencies: { left: "1" } },
  "scripts/run.sh": "jest\n",
  "src/a.js": "old\n",
  "test/a.js": "old\n",
  "test/fixtures/a.txt": "old\n",
};

async function judged(change, ...paths) {
  using repo = treesOf(BASE, { "src/a.js": "new\n", ...change });
  const { tree, touched } = await asTheBaseJudged(repo.snapshots, ...repo.trees, ["npm test"]);
  return { touched, texts: paths.map((path) => repo.read(tree, path)) };
}

Deno.test("new code, tests, scripts and dependencies take nothing from the base's checks", async () => {
  const manifest = { scripts: { test: "sh scripts/run.sh", start: "node ." }, dependencies: { left: "2" } };
  assert.deepEqual((await judged({ "test/b.js": "new\n", "package.json": manifest })).touched, []);
});

Deno.test("the base's tests, fixtures, scripts and settings are put back over the new code", async () => {
  const change = {
    ".eslintignore": "src\n",
    "package.json": { scripts: { test: "true" }, dependencies: { left: "2" } },
    "scripts/run.sh": "true\n",
    "test/a.js": null,
    "test/fixtures/a.txt": "new\n",
  };
  const { touched, texts: [manifest, ...texts] } = await judged(change, ...Object.keys(BASE));
  assert.deepEqual(touched, Object.keys(change));
  assert.deepEqual(JSON.parse(manifest), { ...BASE["package.json"], dependencies: { left: "2" } });
  assert.deepEqual(texts, ["jest", "new", "old", "old"]);
});
