import assert from "node:assert/strict";
import * as fc from "fast-check";
import { DETECTED_FROM, type DetectedProject, detectProject } from "./detect.ts";

/** As callers do, passes on only the text that `DETECTED_FROM` asks for. */
function detect(texts: Record<string, string>, ...others: string[]): DetectedProject {
  const names = [...Object.keys(texts), ...others];
  return detectProject(
    new Map(names.map((name) => [name, DETECTED_FROM.includes(name) ? texts[name] ?? "" : ""])),
  );
}

function npmPackage(fields: object = {}): Record<string, string> {
  const manifest = { scripts: { test: "tape" }, devDependencies: { tape: "5" }, ...fields };
  return { "package.json": JSON.stringify(manifest, null, 2) };
}

Deno.test("detectProject() finds nothing in a folder of documents", () => {
  assert.deepEqual(detect({}, "README.md", "tests/"), { checks: {} });
});

Deno.test("detectProject() picks the package scripts that are checks", () => {
  const scripts = { test: "jest --watchAll=false", lint: "eslint .", "type-check": "tsc", start: "node ." };
  assert.deepEqual(detect(npmPackage({ scripts, devDependencies: {} })), {
    checks: { test: "npm test", lint: "npm run lint", typecheck: "npm run type-check" },
  });
});

Deno.test("detectProject() passes over npm's stub and scripts that write or watch", () => {
  const stub = { test: 'echo "Error: no test specified" && exit 1', lint: "eslint . --fix" };
  assert.deepEqual(detect(npmPackage({ scripts: stub })).checks, {});
  const watching = { test: "jest --watch", "test:ci": "jest" };
  assert.deepEqual(detect(npmPackage({ scripts: watching })).checks, { test: "npm run test:ci" });
});

Deno.test("detectProject() installs with the project's package manager and writes no lockfile", () => {
  const cases: [string | undefined, string, string, string | undefined][] = [
    [undefined, "index.js", "npm test", "npm install --no-package-lock"],
    [undefined, "package-lock.json", "npm test", "npm ci"],
    [undefined, "pnpm-lock.yaml", "pnpm run test", "pnpm install --frozen-lockfile"],
    [undefined, "yarn.lock", "yarn run test", "yarn install --frozen-lockfile"],
    [undefined, "bun.lock", "bun run test", "bun install --frozen-lockfile"],
    ["pnpm@9.0.0", "package-lock.json", "pnpm run test", "pnpm install --no-lockfile"],
    ["yarn@4.1.0", "yarn.lock", "yarn run test", "yarn install --immutable"],
    ["yarn@4.1.0", "index.js", "yarn run test", undefined],
  ];
  for (const [packageManager, file, test, setup] of cases) {
    const found = detect(npmPackage({ packageManager }), file);
    assert.deepEqual([found.checks, found.setup], [{ test }, setup]);
  }
});

Deno.test("detectProject() reads Deno's tasks, with comments", () => {
  const manifest = '{ // tasks\n "tasks": { "test": { "command": "deno test" }, "check": "deno check" } }';
  assert.deepEqual(detect({ "deno.jsonc": manifest }).checks, {
    test: "deno task test",
    check: "deno task check",
  });
  assert.deepEqual(detect({ "deno.json": "{}" }).checks, { test: "deno test -A" });
});

Deno.test("detectProject() tells pytest from unittest, in the project's environment", () => {
  assert.deepEqual(detect({ "pyproject.toml": "[tool.pytest.ini_options]\n[tool.ruff.lint]\n" }, "uv.lock"), {
    checks: { test: "uv run python -m pytest", lint: "uv run python -m ruff check ." },
    setup: "uv sync --frozen",
  });
  assert.deepEqual(detect({}, "pyproject.toml", "poetry.lock", "tests/"), {
    checks: { test: "poetry run python -m unittest discover -s tests" },
    setup: "poetry install",
  });
  assert.deepEqual(detect({}, "cart.py", "test_cart.py").checks, { test: "python3 -m unittest discover" });
  assert.deepEqual(detect(npmPackage(), "release.py", "test/").checks, { test: "npm test" });
});

Deno.test("detectProject() knows Rust, Maven and Gradle, and prefers a wrapper", () => {
  assert.equal(detect({}, "Cargo.toml").checks.test, "cargo test --workspace");
  assert.equal(detect({}, "pom.xml").checks.test, "mvn --batch-mode test");
  assert.equal(detect({}, "build.gradle.kts", "gradlew").checks.test, "./gradlew test");
});

Deno.test("detectProject() keeps the checks of each toolchain, and fills gaps from Make", () => {
  assert.deepEqual(detect({ ...npmPackage(), Makefile: "test typecheck:\n\ttrue\n" }, "go.mod").checks, {
    test: "npm test",
    "test-go": "go test ./...",
    lint: "go vet ./...",
    typecheck: "make typecheck",
  });
  assert.deepEqual(detect({ Makefile: "lint := no\n.PHONY: test\ncheck: all\n" }).checks, {
    test: "make check",
  });
});

Deno.test("detectProject() gives the same result with a BOM and CRLF", () => {
  for (const [name, text] of Object.entries({ ...npmPackage(), Makefile: "test:\n\ttrue\nlint:\n" })) {
    assert.deepEqual(detect({ [name]: `\uFEFF${text.replaceAll("\n", "\r\n")}` }), detect({ [name]: text }));
  }
});

Deno.test("detectProject() survives any broken manifest", async () => {
  const misshapen = fc.jsonValue().map((value) => JSON.stringify({ scripts: value, tasks: { test: value } }));
  const manifests = fc.oneof(fc.string(), fc.json(), misshapen);
  await fc.assert(
    fc.property(fc.constantFrom(...DETECTED_FROM), manifests, (name, text) => {
      assert.equal(detect({ [name]: text }, "go.mod").checks.lint, "go vet ./...");
    }),
    { seed: 1 },
  );
});
