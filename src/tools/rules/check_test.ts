import assert from "node:assert/strict";
import { codeRepository } from "../../../tests/support/code_repository.ts";
import { checkRules } from "./check.ts";
import { hasRules, RULES_FILE } from "../project/has_rules.ts";
import { parseRules } from "./rules_file.ts";

const LAYERS = `version = 1\n[layers]\ndomain = ["domain/**"]\napp = "app"\ndb = ["./db/"]\n`;
const FORBIDDEN = `${LAYERS}[[rules.forbidden]]\nfrom = "domain"\nto = "db"\n`;
const CODE = { "db/rows.ts": "export const rows = [];", "domain/loan.ts": "", "app/main.ts": "" };
const USES_DB = `import { rows } from "../db/rows";\n`;

async function found(repo, against?) {
  const { violations } = await checkRules(repo, { against });
  return violations.map(({ file, line, target, symbol }) =>
    `${file}:${line} ${target ?? symbol ?? ""}`.trim()
  );
}

Deno.test("checkRules() excuses an old violation that is edited or moved, and no other", async () => {
  const old = `${USES_DB}export const a = 1;\nexport const b = 2;\n`;
  using repo = codeRepository({
    ...CODE,
    [RULES_FILE]: FORBIDDEN,
    "domain/old.ts": old,
    "app/uses.ts": `${USES_DB}// app`,
  });
  assert.deepEqual([await found(repo), await found(repo, "HEAD")], [["domain/old.ts:1 db/rows.ts"], []]);
  repo.write({ "domain/old.ts": `// edited\n${old}` });
  assert.deepEqual(await found(repo, "HEAD"), []);
  repo.write({ "domain/old.ts": null, "domain/deep/moved.ts": old.replace("../", "../../") });
  assert.deepEqual(await found(repo, "HEAD"), []);
  repo.write({ "domain/loan.ts": `\n${USES_DB}`, "app/uses.ts": null, "domain/uses.ts": `${USES_DB}// app` });
  assert.deepEqual(await found(repo, "HEAD"), ["domain/loan.ts:2 db/rows.ts", "domain/uses.ts:1 db/rows.ts"]);
});

Deno.test("checkRules() compares with the fork point, and with nothing before the first commit", async () => {
  using repo = codeRepository({ ...CODE, [RULES_FILE]: FORBIDDEN, "domain/loan.ts": USES_DB }, {
    commit: false,
  });
  assert.deepEqual(await found(repo, "HEAD"), ["domain/loan.ts:1 db/rows.ts"]);
  repo.commit();
  repo.commit({ "domain/loan.ts": "" });
  repo.git("switch", "--create", "feature", "HEAD~");
  repo.commit({ "domain/new.ts": USES_DB });
  assert.deepEqual(await found(repo, "main"), ["domain/new.ts:1 db/rows.ts"]);
});

Deno.test("checkRules() sees through an index file in no layer, but respects a layer's facade", async () => {
  const reexport = `export * from "../db/rows";`;
  using repo = codeRepository({
    ...CODE,
    [RULES_FILE]: FORBIDDEN,
    "app/index.ts": reexport,
    "all/index.ts": reexport,
  });
  repo.write({
    "domain/a.ts": `import { rows } from "../all";`,
    "domain/b.ts": `import { rows } from "../app";`,
  });
  assert.deepEqual(await found(repo), ["domain/a.ts:1 db/rows.ts"]);
});

Deno.test("allowed_dependents exempts the layer itself and files in no layer", async () => {
  const users = Object.fromEntries(
    ["app", "db", "domain", "scripts"].map((folder) => [`${folder}/x.ts`, USES_DB]),
  );
  const rules = `${LAYERS}[[rules.allowed_dependents]]\nlayer = "db"\nonly = ["app"]`;
  using repo = codeRepository({ ...CODE, ...users, [RULES_FILE]: rules });
  assert.deepEqual(await found(repo), ["domain/x.ts:1 db/rows.ts"]);
});

Deno.test("a frozen path keeps its dependents and gains none", async () => {
  using repo = codeRepository({
    ...CODE,
    "app/old.ts": USES_DB,
    [RULES_FILE]: `[[rules.no_new_dependents]]\npaths = ["db/**", "gone/"]`,
  });
  repo.write({ "app/new.ts": USES_DB, "db/inside.ts": USES_DB });
  assert.deepEqual(await found(repo), ["app/new.ts:1 db/rows.ts"]);
  assert.deepEqual((await checkRules(repo)).warnings, [`${RULES_FILE}: gone/ matches no file`]);
});

Deno.test("each limit fails just past its maximum", async () => {
  using repo = codeRepository({
    "a.py": "def hub():\n  pass\n",
    "b.py": "from a import hub\ndef one():\n  hub()\n  print()\ndef two():\n  hub()\n",
    "generated/big.py": "import sys\n".repeat(99),
  });
  const cases = [
    ["lines", "file", 6, "b.py:1"],
    ["lines", "symbol", 3, "b.py:2 one"],
    ["file_symbols", "file", 2, "b.py:1"],
    ["fan_in", "file", 1, "a.py:1"],
    ["fan_in", "symbol", 2, "a.py:1 hub"],
    ["fan_out", "file", 1, "b.py:1"],
    ["fan_out", "symbol", 2, "b.py:2 one"],
    ["complexity", "symbol", 4, "b.py:2 one"],
    ["complexity", "file", 6, "b.py:1"],
  ];
  for (const [metric, scope, value, place] of cases) {
    const limit = (max) =>
      `[[rules.limit]]\nmetric = "${metric}"\nscope = "${scope}"\nmax = ${max}\nexclude = ["generated"]\n`;
    repo.write({ [RULES_FILE]: limit(value) + limit(value - 1) });
    assert.deepEqual(await found(repo), [place], `${metric} of a ${scope}`);
  }
});

Deno.test("parseRules() names what is wrong", () => {
  const faults = [
    ["[layers\n", /rules\.toml:1:\d+: /],
    ["version = 2", /reads version 1/],
    ["[[rules.forbiden]]", /forbiden/],
    [
      FORBIDDEN.replace('to = "db"', 'to = "constructor"'),
      /No layer is named "constructor"; \[layers\] has domain, app, db/,
    ],
    ['[layers]\na = ["../x"]', /layers\.a\.0: Expected a path inside/],
    ['[layers]\na = ["!x"]', /cannot be negated/],
    ['[[rules.limit]]\nmetric = "size"\nmax = 1', /metric: .*"lines"/],
  ];
  for (const [text, message] of faults) {
    assert.throws(() => parseRules(text, "rules.toml"), { name: "HarnessError", message });
  }
});

Deno.test("checkRules() refuses layers that overlap", async () => {
  using repo = codeRepository({ ...CODE, [RULES_FILE]: `${LAYERS}all = ["**/*.ts"]` });
  await assert.rejects(checkRules(repo), /app\/main\.ts is in app and all/);
});

Deno.test("hasRules() is false until the file says something", async () => {
  using repo = codeRepository();
  assert.equal(hasRules(repo.root), false);
  assert.equal((await checkRules(repo)).rules_file, null);
  for (
    const [text, expected] of [["\uFEFF# [layers]\r\n\r\n version = 1\r\n", false], [
      `\uFEFF${FORBIDDEN.replaceAll("\n", "\r\n")}`,
      true,
    ]]
  ) {
    repo.write({ [RULES_FILE]: text });
    assert.equal(hasRules(repo.root), expected);
    assert.deepEqual(await found(repo), []);
  }
});
