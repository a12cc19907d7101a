import assert from "node:assert/strict";
import { planIn } from "../../../tests/support/runner_samples.ts";
import { findExecutable } from "../system/executable.ts";
import { canCollect } from "./can_collect.ts";

const needs = (program) => ({ ignore: !findExecutable(program) });
const test = (name, body = "") => `require("node:test")(${JSON.stringify(name)}, () => { ${body} });`;
const scripts = (scripts, more = {}) => JSON.stringify({ scripts, ...more });
const only = (...files) => ({ files, args: files });

async function run(files, command, select?) {
  using plan = planIn(files, command, select);
  const { results, ...rest } = await plan.run();
  return { ...rest, narrowed: plan.narrowed, results, told: results?.map((it) => `${it.file} ${it.status}`) };
}

const BUILT = {
  "package.json": scripts({
    pretest: "echo 1 > built",
    test: "npm run -s lint && node --test test/*.js",
    posttest: "echo after $npm_lifecycle_event; exit 3",
    lint: "eslint --version || echo linted",
  }),
  "test/a.js": test("a", 'require("fs").readFileSync("built")'),
  "test/it's $b.js": test("b"),
};

for (const manager of ["npm", "pnpm", "yarn"]) {
  Deno.test(
    `${manager} test does all that it did, and narrowed it keeps the build`,
    needs(manager),
    async () => {
      const whole = await run(BUILT, `${manager} test`);
      assert.deepEqual([whole.code, whole.told], [3, ["test/a.js passed", "test/it's $b.js passed"]]);
      assert.match(whole.output, /✔ a[^]*after posttest/);
      const narrowed = await run(BUILT, `${manager} test`, only("test/a.js"));
      assert.deepEqual([narrowed.code, narrowed.told], [0, ["test/a.js passed"]]);
    },
  );
}

const WORKSPACES = {
  "package.json": scripts({ test: "npm test --workspaces" }, { workspaces: ["packages/*"] }),
  "packages/shop/package.json": scripts({ test: "node --test" }),
  "packages/shop/a.test.js": test("a", "throw 1"),
  "packages/till/package.json": scripts({ test: "node --test" }),
  "packages/till/it's $b.test.js": test("b"),
};

Deno.test("every workspace reports, and only a file's own runs it", needs("npm"), async () => {
  const [a, b] = ["packages/shop/a.test.js", "packages/till/it's $b.test.js"];
  const whole = await run(WORKSPACES, "npm test --workspaces");
  assert.deepEqual([whole.code, whole.told?.sort()], [1, [`${a} failed`, `${b} passed`]]);
  const narrowed = await run(WORKSPACES, "npm test", only(b));
  assert.deepEqual([narrowed.code, narrowed.told], [0, [`${b} passed`]]);
});

Deno.test("a Deno task runs after its dependencies", async () => {
  const tasks = { build: "echo 1 > built", test: { command: "deno test -A", dependencies: ["build"] } };
  const files = {
    "deno.json": JSON.stringify({ tasks }),
    "a_test.js": 'Deno.test("a", () => void Deno.statSync("built"));',
    "b_test.js": 'Deno.test("b", () => { throw 1; });',
  };
  const { code, told } = await run(files, "deno task test", only("a_test.js"));
  assert.deepEqual([code, told], [0, ["a_test.js passed"]]);
});

Deno.test("other runners and linters are left out of a narrowed chain", needs("node"), async () => {
  const command = "ruff check . && pytest -q && (cd web && A=1 nyc --lines 99 node --test > log 2>&1)";
  const { code, told } = await run({ "web/a.test.js": test("a") }, command, only("web/a.test.js"));
  assert.deepEqual([code, told], [0, ["web/a.test.js passed"]]);
});

Deno.test("an empty file is no test, and a failed build is broken", needs("node"), async () => {
  assert.deepEqual((await run({ "a.test.js": "" }, "node --test")).results, []);
  assert.equal((await run({ "a.test.js": "" }, "node --test && sh -c :")).results, undefined);
  const unbuilt = await run({ "a.test.js": test("a") }, "false && node --test", only("a.test.js"));
  assert.deepEqual(unbuilt.told, ["a.test.js broken"]);
});

Deno.test("a failure's message quotes no code", needs("node"), async () => {
  const { results } = await run({
    "a.test.js": test("a", 'require("assert").ok(secret());') + "function secret() {}",
  }, "node --test");
  assert.equal(results?.[0].message, "The expression evaluated to a falsy value");
});

Deno.test("what cannot be narrowed runs whole", () => {
  for (const command of ["make test", "./test.sh", "npm test", "for a in 1; do pytest; done", "pytest 'a"]) {
    using plan = planIn({}, command, only("tests/test_a.py"));
    assert.deepEqual([plan.command, plan.narrowed, plan.read("1 passed")], [command, false, undefined]);
  }
  // The check itself would never run this file.
  using plan = planIn({}, "node --test dist/", only("src/a.test.ts"));
  assert.equal(plan.narrowed, false);
});

Deno.test("a runner's own selector is replaced, and of a planner's words only filters are used", () => {
  const files = {
    "tests/test_a.py": "",
    "go.mod": "module shop",
    "a/a_test.go": "func TestA(t *testing.T) {}\nfunc TestMain(m *testing.M) {}",
    "Cargo.toml": '[package]\nname = "shop"',
    "src/lib.rs": "",
  };
  for (
    const [command, file, args, expected] of [
      ["uv run --with pytest pytest -m 'not slow' tests", "tests/test_a.py", [
        "-p",
        "evil",
        "tests/test_a.py::t[a b]",
      ], /^uv run --with pytest pytest .* \.\/tests\/test_a\.py'::t\[a b\]' -m 'not slow'$/],
      [
        "poetry run pytest -k old --cov=src",
        "tests/test_a.py",
        ["-k", "$(new)"],
        / --no-cov --cov=src -k '\$\(new\)'$/,
      ],
      ["python -m unittest discover -s tests -v", "tests/test_a.py", [], /run_unittest\.py' -v test_a$/],
      [
        "go test -race ./...",
        "a/a_test.go",
        ["./a"],
        /go test -json -race -run '\^\(TestA\)\$' -count=1 \.\/a /,
      ],
      ["go test ./...", "a/a_test.go", ["./a", "-run", "A/b"], /go test -json -run A\/b -count=1 \.\/a /],
      [
        "cargo test --workspace",
        "src/lib.rs",
        ["discount"],
        /test --no-fail-fast -p shop --lib --bins -- discount 2>/,
      ],
      ["./mvnw verify -Dtest=Old", "src/test/java/ATest.java", [], /^\.\/mvnw verify -Dtest=ATest /],
    ]
  ) {
    using plan = planIn(files, command, { files: [file], args });
    assert.match(plan.command, expected);
  }
});

Deno.test("canCollect() refuses only code that no step of the check can run", () => {
  const files = {
    "package.json": `\uFEFF${scripts({ test: "eslint . && vitest run", loop: "npm run loop" })}`,
  };
  const can = (command, file) => canCollect(command, file, (path) => files[path], Object.keys(files));
  assert.deepEqual([can("pytest -q", "a.test.js"), can("npm test", "test_a.py")], [false, false]);
  for (
    const command of ["npm test", "node --test && pytest", "make && pytest", "npm run other", "npm run loop"]
  ) {
    assert.equal(can(command, "a.test.js"), true, command);
  }
});

Deno.test("a check that stops at its first failure still reports every test", async () => {
  const files = { "a_test.js": 'for (const name of "ab") Deno.test(name, () => { throw 1; });' };
  const { code, told } = await run(files, "deno test --fail-fast");
  assert.deepEqual([code, told], [1, ["a_test.js failed", "a_test.js failed"]]);
});

Deno.test("with keepGoing, a runner that fails hides neither the next runner nor the next step", async () => {
  const files = {
    "package.json": scripts({
      test: "node --test a.js && node --test b.js && node --test --no-such && exit 3",
    }),
    "a.js": test("a", "throw 1"),
    "b.js": test("b"),
  };
  using plan = planIn(files, "npm test", undefined, true);
  const { code, results, output } = await plan.run();
  assert.deepEqual([code, results.map(({ status }) => status)], [3, ["failed", "passed"]]);
  assert.deepEqual(plan.failedRunners(output).map(({ length }) => length), [1, 0]);
});
