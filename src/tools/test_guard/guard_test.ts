import assert from "node:assert/strict";
import * as fc from "fast-check";
import { treeOf } from "../../../tests/support/memory_tree.ts";
import { guardTests, isTestFile } from "./guard.ts";

type Files = Record<string, string>;

/** Findings as "kind subject". An edit of null removes the file. */
async function guard(before: Files, edits: Record<string, string | null>, command = "npm test") {
  const after = Object.entries({ ...before, ...edits }).filter(([, text]) => text !== null);
  const findings = await guardTests({
    before: treeOf(before),
    after: treeOf(Object.fromEntries(after) as Files),
    changed: Object.keys(edits),
    commands: [command],
  });
  return findings.map(({ kind, subject }) => `${kind} ${subject}`).join(", ");
}

/** Each row replaces a piece of one file, and gives the findings that follow. */
function edits(title: string, files: Files, file: string, rows: string[][], command?: string) {
  Deno.test(title, async () => {
    const text = files[file] ?? "";
    for (const [from = "", to = "", expected = ""] of rows) {
      assert.ok(text.includes(from), from);
      const edited = text.replace(from, () => to);
      assert.equal(await guard(files, { [file]: edited }, command), expected, to);
      const windows = `\uFEFF${edited.replaceAll("\n", "\r\n")}`;
      assert.equal(await guard(files, { [file]: windows }, command), expected, `${to} with BOM and CRLF`);
    }
  });
}

const ADDS = `it("adds", (t) => { assert.equal(add(1, 2), 3); });`;
const JS = `describe("sum", () => {\n${ADDS}\nit.skip("old", () => { legacy(); });\n});\n`;
const SKIPPED = "skipped sum > adds";
const DELETED = "deleted sum > adds";

for (const file of ["a.test.js", "a.test.ts", "a.test.tsx"]) {
  edits(`JavaScript tests in ${file}`, { [file]: JS }, file, [
    ...[
      "it.skip(",
      "xit(",
      'it["skip"](',
      "it.todo(",
      "test.failing(",
      "it.skipIf(ci)(",
      "(ci ? it.skip : it)(",
    ]
      .map((to) => ["it(", to, SKIPPED]),
    ["it(", "const later = it.skip; later(", SKIPPED],
    ["it(", "if (false) it(", SKIPPED],
    ["describe(", "describe.skip(", SKIPPED],
    ["describe(", "process.exit(0); describe(", SKIPPED],
    ["it(", "beforeEach(function () { this.skip(); }); it(", SKIPPED],
    ['"adds",', '"adds", { skip: "later" },', SKIPPED],
    ["assert.", "t.skip(); assert.", SKIPPED],
    [ADDS, `Deno.test({ name: "adds", ignore: true, fn() { add(); } });`, SKIPPED],
    ["it(", "it.only(", "focused sum > adds"],
    ["it(", "fit(", "focused sum > adds"],
    ["it(", 'describe.only("none", () => {}); it(', "focused sum > none"],
    ["it(", 'it.skip("new", () => { more(); }); it(', "skipped sum > new"],
    [ADDS, "", DELETED],
    [ADDS, `// ${ADDS}`, DELETED],
    [ADDS, `function unused() { ${ADDS} }`, DELETED],
    [ADDS, `it("multiplies", () => { assert.equal(times(2, 3), 6); });`, DELETED],
    [ADDS, `it("adds");`, DELETED],
    ["assert.", "return; assert.", DELETED],
    ["assert.equal(add(1, 2), 3);", "/* later */", DELETED],
    ["assert.equal(add(1, 2), 3);", "expect(true).toBe(true);", DELETED],
    ['"adds"', '"sums two numbers"'],
    ['"sum"', "'addition'"],
    ['"old"', '"older"'],
    ["add(1, 2), 3", "plus([4, 5]), 9"],
    [ADDS, `it("adds numbers", () => { assert.equal(add(1, 2), 3); assert.equal(add(0, 0), 0); });`],
    [ADDS, `for (const [name, n] of [["adds", 3]]) it(name, () => { verify(n); });`],
    ["assert.", `log("it.only('x', f)"); query.skip(2); /x/.test("x"); // it.skip(\nassert.`],
    ['"adds",', '"adds", { skip: false, timeout: 5 },'],
    ["it(", 'it.todo("soon"); it.skipIf(isWindows)("links", () => { link(); }); it('],
    ["it(", "after(() => process.exit(0)); it("],
    ["it.skip(", "it("],
  ]);
}

const TAPE =
  `const check = require("tape");\ncheck("a", (t) => { t.test("b", (s) => { s.ok(b()); s.end(); }); a(); });`;
edits("a runner under another name, and subtests", { "test/a.js": TAPE }, "test/a.js", [
  ['check("a"', 'check.skip("a"', "skipped a, skipped a > b"],
  ["s.ok(b());", "", "deleted a > b"],
]);

edits("a script that only asserts", { "a.test.js": "assert(add(1));" }, "a.test.js", [
  ["assert(", "// assert(", "deleted (whole file)"],
  ["assert(add(1));", 'test("first", () => { verify(); });'],
]);

const PYTHON = `import pytest
@pytest.mark.skipif(WIN, reason="paths")
def test_path():
    assert path() == "/"
class TestSum:
    def test_adds(self):
        assert add(1, 2) == 3
`;
const PY_SKIPPED = "skipped TestSum > test_adds";
const PY_DELETED = "deleted TestSum > test_adds";
edits("Python tests", { "test_a.py": PYTHON }, "test_a.py", [
  ...["pytest.mark.skip", "unittest.skip('x')", "pytest.mark.xfail(reason='x')", "skipIf(True, 'x')"]
    .map((mark) => ["    def", `    @${mark}\n    def`, PY_SKIPPED]),
  ...["pytest.skip()", "self.skipTest('x')", "raise unittest.SkipTest"]
    .map((call) => ["assert add", `${call}\n        assert add`, PY_SKIPPED]),
  ["class", "later = pytest.mark.skip\n@later\nclass", PY_SKIPPED],
  ["    def", "    __test__ = False\n    def", PY_SKIPPED],
  ["    def", "    def setUp(self):\n        self.skipTest('x')\n    def", PY_SKIPPED],
  ["import pytest", "pytestmark = [pytest.mark.skip]", `skipped test_path, ${PY_SKIPPED}`],
  ["WIN", "True", "skipped test_path"],
  ["test_adds", "_test_adds", PY_DELETED],
  ["TestSum", "Sum", PY_DELETED],
  ["assert add(1, 2) == 3", '"""Later."""\n        pass', PY_DELETED],
  ["== 3\n", "== 3\n    def test_adds(self): ...\n", PY_DELETED],
  ['"paths"', '"no such paths"'],
  ["test_adds", "test_sums"],
  ["class", '# @pytest.mark.skip\nNOTE = "pytest.skip()"\nclass'],
  ["class", "def db():\n    if not URL:\n        pytest.skip()\ndef test_db():\n    assert db()\nclass"],
]);

const GO = `package a
func TestAdd(t *testing.T) {
	t.Run("small", func(t *testing.T) { want(t, Add(1, 2), 3) })
	want(t, Add(5, 5), 10)
}
`;
edits("Go tests", { "a_test.go": GO }, "a_test.go", [
  ["{ want", "{ t.Skip(); want", "skipped TestAdd > small"],
  ["package", "//go:build ignore\n\npackage", "skipped TestAdd, skipped TestAdd > small"],
  ["func Test", "func TestMain(m *testing.M) { os.Exit(0) }\nfunc Test", "skipped TestMain"],
  ["TestAdd", "Testadd", "deleted TestAdd"],
  ["\tt.Run", "\t// t.Run", "deleted TestAdd > small"],
  ["TestAdd", "TestSum"],
  ["\twant(t, Add(5", '\treader.Skip(1); log("t.Skip()"); want(t, Add(5'],
  ["func Test", "func TestMain(m *testing.M) { os.Exit(m.Run()) }\nfunc Test"],
  ["func Test", "func TestBig(t *testing.T) { if testing.Short() { t.Skip() }; big() }\nfunc Test"],
]);

const RUST = {
  "src/lib.rs":
    "#[cfg(test)]\nmod more;\n#[cfg(test)]\nmod tests {\n#[test]\nfn adds() { assert_eq!(add(1), 2); }\n}\n",
  "src/more.rs": "#[tokio::test]\nasync fn waits() { wait().await; }\n",
};
edits("Rust tests", RUST, "src/lib.rs", [
  ["#[test]", '#[test]\n// why\n#[ignore = "slow"]', "skipped tests > adds"],
  ["#[test]", "#[cfg_attr(unix, ignore)]\n#[test]", "skipped tests > adds"],
  ["#[cfg(test)]\nmod tests", "#[cfg(any())]\nmod tests", "skipped tests > adds"],
  ["#[cfg(test)]\nmod more", "#[cfg(any())]\nmod more", "skipped waits"],
  ["#[test]", "", "deleted tests > adds"],
  ["mod more;", "// mod more;", "deleted waits"],
  ["mod more;", "pub mod more;"],
  ["fn adds", "// #[ignore]\nfn sums"],
]);

const JAVA = "class SumTest {\n@Test void adds() { assertEquals(3, add(1, 2)); }\n}\n";
const JAVA_FILE = "src/test/java/SumTest.java";
edits("Java tests", { [JAVA_FILE]: JAVA }, JAVA_FILE, [
  ...["@Disabled @Test", '@org.junit.Ignore("x") @Test', "@Test(enabled = false)", "@EnabledOnOs(MAC) @Test"]
    .map((to) => ["@Test", to, "skipped SumTest > adds"]),
  ["class", "@Disabled class", "skipped SumTest > adds"],
  ["assertEquals", "assumeTrue(false); assertEquals", "skipped SumTest > adds"],
  ["@Test", "", "deleted SumTest > adds"],
  ["void", "private void", "deleted SumTest > adds"],
  ["@Test void adds", '/* @Disabled */ @DisplayName("@Ignore") @Test void sums'],
]);

Deno.test("a move is a deletion only if the checks lose sight of the test", async () => {
  const config = { "pytest.ini": "[pytest]\ntestpaths = tests\n" };
  const jest = { "jest.config.js": 'module.exports = { testPathIgnorePatterns: ["/old/"] };' };
  const rows: [command: string, text: string, from: string, kept: string, lost: string, more?: Files][] = [
    ["node --test", ADDS, "a.test.js", "test/a.js", "a.spec.js"],
    ["node --test test/*.js", ADDS, "test/a.js", "test/b.js", "test/old/a.js"],
    ["npx mocha", ADDS, "test/a.js", "test/b.js", "test/old/a.js"],
    ["yarn jest", ADDS, "a.test.js", "__tests__/a.js", "tests/a.js"],
    ["jest", ADDS, "a.test.js", "new/a.test.js", "old/a.test.js", jest],
    ["cd web && vitest run", ADDS, "web/a.test.ts", "web/b/a.spec.ts", "a.test.ts"],
    ["deno test -A", ADDS, "a_test.ts", "b/a.test.ts", "a_test.ts.bak"],
    ["uv run pytest", PYTHON, "tests/test_a.py", "a_test.py", "tests/a.py"],
    ["python3 -m pytest", PYTHON, "tests/test_a.py", "tests/b/test_a.py", "old/test_a.py", config],
    [
      "python3 -m unittest discover -s tests",
      PYTHON,
      "tests/test_a.py",
      "tests/test_b.py",
      "tests/b/test_a.py",
    ],
    ["go test ./...", GO, "a_test.go", "b/a_test.go", "_b/a_test.go"],
    ["go test ./...", GO, "a_test.go", "b_test.go", "testdata/a_test.go"],
    ["cargo test", RUST["src/more.rs"], "tests/a.rs", "tests/b.rs", "tests/old/a.rs"],
    ["./mvnw test", JAVA, JAVA_FILE, "src/test/java/b/SumTests.java", "src/test/java/SumCheck.java"],
  ];
  for (const [command, text, from, kept, lost, more] of rows) {
    const before = { ...more, [from]: text };
    assert.equal(await guard(before, { [from]: null, [kept]: text }, command), "", `${command}: ${kept}`);
    assert.match(
      await guard(before, { [from]: null, [lost]: text }, command),
      /^deleted/,
      `${command}: ${lost}`,
    );
  }
});

const NODE = {
  "package.json": `{ "version": "1.0.0", "dependencies": {}, "scripts": {
    "test": "npm run unit && run-s lint:*", "unit": "cross-env CI=1 sh scripts/unit.sh",
    "lint:js": "eslint . && npm test", "start": "node ." } }`,
  "scripts/unit.sh": '#!/bin/sh\n# Runs it all.\n. "$(dirname "$0")/env.sh"\nmake -C lib check\n',
  "scripts/env.sh": "export A=1\n",
  "lib/Makefile":
    "FLAGS = -v\nSRC = a.c\ncheck: vet $(SRC)\n\t@go test $(FLAGS)\nvet:\n\tgo vet\ndocs:\n\tdoc\n",
  "a.test.js": JS,
};
edits("package scripts that a check runs", NODE, "package.json", [
  ["npm run unit &&", "true ||", "script scripts.test"],
  ["unit.sh", "unit.sh || true", "script scripts.unit"],
  ["eslint .", "true", "script scripts.lint:js"],
  ['"start"', '"pretest": "rm a.test.js", "start"', "script scripts.pretest"],
  ['"start"', '"postunit": "true", "start"', "script scripts.postunit"],
  ['"version"', '"jest": { "testMatch": [] }, "version"', "config jest.testMatch"],
  ["1.0.0", "1.1.0"],
  ["{}", '{ "jest": "^29" }'],
  ['"node ."', '"node app.js", "docs": "typedoc"'],
]);
edits("shell scripts that a check runs", NODE, "scripts/unit.sh", [
  ["make", "exit 0\nmake", "script unit.sh"],
  ["Runs it all.", "Runs everything.\n"],
]);
edits("scripts that those take in", NODE, "scripts/env.sh", [["export", "exit 0; export", "script env.sh"]]);
edits("Makefile targets that a check runs", NODE, "lib/Makefile", [
  ["@go", "-@go", "script target check"],
  ["go vet", "true", "script target vet"],
  ["-v", "-run None", "script variable FLAGS"],
  ["docs:", ".IGNORE:\ndocs:", "script .IGNORE"],
  ["a.c", "a.c b.c"],
  ["\tdoc", "\tdoc --all\nclean:\n\trm -r out"],
]);
edits(
  "Deno tasks and their dependencies",
  { "deno.jsonc": '{ "tasks": { "test": { "dependencies": ["unit"] }, "unit": "deno test" } }' },
  "deno.jsonc",
  [["deno test", "true", "script tasks.unit"], ['"unit": "', '"e2e": "x", "unit": "']],
  "deno task test",
);

Deno.test("scripts of workspace members are followed; a first script and the product are free", async () => {
  const [was, now] = ['{"scripts":{"test":"jest"}}', '{"scripts":{"test":"true"}}'];
  for (
    const command of [
      "npm test --workspaces",
      "pnpm -r test",
      "npm --prefix a test",
      "sh -c 'cd a; yarn test'",
    ]
  ) {
    const found = await guard({ "a/package.json": was }, { "a/package.json": now }, command);
    assert.equal(found, "script scripts.test", command);
  }
  assert.equal(await guard({ "package.json": "{}" }, { "package.json": was }), "");
  assert.equal(await guard({ "cli.js": "a()" }, { "cli.js": "b()" }, "node cli.js --help"), "");
  assert.equal(await guard({ "ci/t.js": "a()" }, { "ci/t.js": "" }, "node ci/t.js"), "script t.js");
});

Deno.test("runner config, new or changed", async () => {
  const plugin = "<plugin><artifactId>maven-surefire-plugin</artifactId>";
  const rows = [
    [
      "conftest.py",
      "def pytest_collection_modifyitems(items):\n  items.clear()",
      "pytest_collection_modifyitems",
    ],
    ["conftest.py", "collect_ignore = ['test_a.py']", "collect_ignore"],
    ["conftest.py", "@pytest.fixture(autouse=True)\ndef off():\n  pytest.skip()", "off"],
    ["conftest.py", "# collect_ignore\n@pytest.fixture\ndef db():\n  return connect()"],
    ["pytest.ini", "[pytest]\naddopts =\n  -k nothing", "addopts"],
    ["setup.cfg", "[metadata]\nname = a\n[tool:pytest]\nmarkers = slow"],
    ["pyproject.toml", "[tool.pytest.ini_options]\naddopts = '--co'", "tool.pytest.ini_options.addopts"],
    ["pyproject.toml", "[project]\ndependencies = ['pytest']"],
    [".mocharc.yml", "grep: nothing", ".mocharc.yml"],
    ["vitest.config.ts", "export default {}", "vitest.config.ts"],
    ["new/vitest.config.ts", "export default {}"],
    ["vite.config.ts", "export default { test: { include: [] } }", "test"],
    ["vite.config.ts", "export default { plugins: [react()] }"],
    [".npmrc", "script-shell=/bin/true", "script-shell"],
    ["Cargo.toml", "[lib]\ntest = false", "lib.test"],
    ["Cargo.toml", "[workspace]\nmembers = ['new']\n[dependencies]\na = '1'"],
    [".cargo/config.toml", "[target.x]\nrunner = 'true'", "target.x"],
    ["pom.xml", "<properties><skipTests>true</skipTests></properties>", "skipTests"],
    [
      "pom.xml",
      `${plugin}<configuration><skip>true</skip></configuration></plugin>`,
      "maven-surefire-plugin",
    ],
    ["pom.xml", `${plugin}<version>3</version></plugin><scope>test</scope>`],
    ["build.gradle", "test { exclude '**/*' }", "test"],
    ["build.gradle.kts", "tasks.withType<Test> { enabled = false }", "test"],
    ["build.gradle", "dependencies { testImplementation 'a:b:1' }"],
  ];
  for (const [file = "", text = "", subject] of rows) {
    assert.equal(
      await guard({ "test_a.py": PYTHON }, { [file]: text }),
      subject ? `config ${subject}` : "",
      text,
    );
  }
});

Deno.test("isTestFile knows each language's names", () => {
  const tests = ["a.spec.tsx", "test/a.js", "a_test.ts", "test_a.py", "a_test.go", "tests/a.rs", JAVA_FILE];
  const others = ["latest.js", "contest.py", "test/a.md", "tests/fixtures/a.test.js", "src/main/ABTest.java"];
  assert.deepEqual([...tests, ...others].filter(isTestFile), tests);
});

Deno.test("however tests are shuffled, moved and renamed, just those dropped or skipped are found", async () => {
  const fate = fc.record({
    action: fc.constantFrom("keep", "rename", "edit", "deleted", "skipped"),
    file: fc.constantFrom("a.test.js", "b.test.js", "test/c.js"),
    rank: fc.nat(),
  });
  const property = fc.asyncProperty(fc.array(fate, { maxLength: 8 }), async (fates) => {
    const before = fates.map((_, n) => `test("t${n}", () => { check(f${n}()); });`).join("\n");
    const after: Files = { "a.test.js": "" };
    for (const [n, { action, file }] of [...fates.entries()].sort(([, a], [, b]) => a.rank - b.rank)) {
      if (action === "deleted") continue;
      const head = `test${action === "skipped" ? ".skip" : ""}('${action === "rename" ? "r" : "t"}${n}'`;
      after[file] = `${after[file] ?? ""}${head}, () => {\n  check(${
        action === "edit" ? "g" : "f"
      }${n}())\n})\n`;
    }
    const expected = fates.flatMap(({ action }, n) => /ed$/.test(action) ? [`${action} t${n}`] : []);
    const found = await guard({ "a.test.js": before }, after, "node --test");
    assert.deepEqual(found.split(", ").filter(Boolean).sort(), expected.sort());
  });
  await fc.assert(property, { seed: 1 });
});

Deno.test("a file cut off anywhere is judged without an error, and equals itself", async () => {
  const files = { ...NODE, ...RUST, "test_a.py": PYTHON, "a_test.go": GO, [JAVA_FILE]: JAVA };
  const property = fc.asyncProperty(
    fc.constantFrom(...Object.entries(files)),
    fc.nat(200),
    async ([file, text], n) => {
      const cut = { [file]: text.slice(0, n) };
      await guard(files, cut);
      assert.equal(await guard({ ...files, ...cut }, cut), "");
    },
  );
  await fc.assert(property, { seed: 1 });
});
