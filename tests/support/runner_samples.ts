// A small project for each test runner. Each has a cart test that passes, one that fails and one that is skipped,
// and a second file with a test that passes.
import $ from "dax";
import { dirname, join } from "node:path";
import { planTestRun } from "../../src/exec/test_runners/plan_test_run.ts";
import type { Selection } from "../../src/exec/test_runners/test_runner.ts";

export interface Sample {
  command: string;
  files: Record<string, string>;
  /** The file of the cart's tests, and a text for it that does not load. */
  cart: string;
  broken: string;
}

function javascript(command: string, head: string, extension = "test.js"): Sample {
  const cart = `test/cart.${extension}`;
  const imports = `import assert from "node:assert";\n${head}\n`;
  return {
    command,
    cart,
    broken: `${imports}throw new Error("no cart");`,
    files: {
      "package.json": JSON.stringify({ type: "module", jest: { transform: {} } }),
      [cart]: `${imports}describe("cart", () => {
  it("adds", () => {});
  it("fails", () => {
    assert.strictEqual(40 + 1, 42);
  });
  it.skip("later", () => {});
});`,
      [`test/other.${extension}`]: `${imports}it("other", () => {});`,
    },
  };
}

const python = (command: string): Sample => ({
  command,
  cart: "tests/test_cart.py",
  broken: "import no_cart",
  files: {
    "tests/prices.py": "WANT = 42",
    "tests/test_cart.py": `import unittest, prices
class Cart(unittest.TestCase):
    def test_adds(self): pass
    def test_fails(self):
        self.assertEqual(40 + 1, prices.WANT)
    @unittest.skip("")
    def test_later(self): pass`,
    "tests/test_other.py": "import unittest\nclass Other(unittest.TestCase):\n    def test_other(self): pass",
  },
});

const java = (command: string, files: Record<string, string>, junit: string, skip: string): Sample => ({
  command,
  cart: "src/test/java/shop/CartTest.java",
  broken: "package shop; class CartTest { NoCart cart; }",
  files: {
    ...files,
    "src/test/java/shop/CartTest.java": `package shop; import ${junit}.*;
public class CartTest {
  @Test public void adds() {}
  @Test public void fails() { throw new AssertionError(41 + " is not " + 42); }
  @Test @${skip} public void later() {}
}`,
    "src/test/java/shop/OtherTest.java":
      `package shop; public class OtherTest { @${junit}.Test public void other() {} }`,
  },
});

const plugin = (name: string, version: string): string =>
  `<plugin><artifactId>maven-${name}-plugin</artifactId><version>${version}</version></plugin>`;

export const SAMPLES: Record<string, Sample> = {
  node: javascript("node --test", 'import { describe, it } from "node:test";'),
  jest: javascript("NODE_OPTIONS=--experimental-vm-modules jest", ""),
  vitest: javascript("vitest run", 'import { describe, it } from "vitest";'),
  mocha: javascript("mocha -R dot 'test/*.js'", ""),
  deno: {
    command: "deno test -A test/",
    cart: "test/cart_test.js",
    broken: 'throw new Error("no cart");',
    files: {
      "test/cart_test.js": `Deno.test("adds", () => {});
Deno.test("fails", () => { throw new Error(41 + " is not " + 42); });
Deno.test.ignore("later", () => {});`,
      "test/other_test.js": 'Deno.test("other", () => {});',
    },
  },
  pytest: python("python3 -m pytest -q tests"),
  unittest: python("python3 -m unittest discover -s tests"),
  go: {
    command: "go test ./...",
    cart: "cart/cart_test.go",
    broken: "package cart\nvar _ = noCart",
    files: {
      "go.mod": "module example.com/shop\ngo 1.21\n",
      "cart/cart_test.go": `package cart
import "testing"
func TestAdds(t *testing.T) {}
func TestFails(t *testing.T) { t.Errorf("%q is not <%d>", "41", 42) }
func TestLater(t *testing.T) { t.Skip() }`,
      "cart/other_test.go": 'package cart\nimport "testing"\nfunc TestOther(t *testing.T) {}',
    },
  },
  cargo: {
    command: "cargo test -q --no-fail-fast",
    cart: "src/cart.rs",
    broken: "fn cart() -> NoCart {}",
    files: {
      "Cargo.toml": '[package]\nname = "my-shop"\nversion = "0.1.0"\nedition = "2021"\n',
      "src/lib.rs": "mod cart;",
      "src/cart.rs": `#[cfg(test)]
mod tests {
    #[test] fn adds() {}
    #[test] fn fails() { assert_eq!(40 + 1, 42); }
    #[test] #[ignore] fn later() {}
}`,
      "tests/other.rs": "#[test] fn other() {}",
    },
  },
  maven: java(
    "mvn -o -B test",
    {
      "pom.xml": `<project><modelVersion>4.0.0</modelVersion>
<groupId>shop</groupId><artifactId>shop</artifactId><version>1</version>
<properties><maven.compiler.release>17</maven.compiler.release></properties>
<dependencies><dependency><groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter</artifactId>
<version>5.10.2</version><scope>test</scope></dependency></dependencies>
<build><plugins>${plugin("resources", "3.3.1")}${plugin("compiler", "3.13.0")}${
        plugin("surefire", "3.2.5")
      }</plugins></build>
</project>`,
    },
    "org.junit.jupiter.api",
    "Disabled",
  ),
  gradle: java(
    "gradle --offline --no-daemon test",
    {
      "settings.gradle": "",
      "build.gradle": `plugins { id "java" }
repositories { mavenLocal() }
dependencies { testImplementation "junit:junit:4.13.2" }`,
    },
    "org.junit",
    "Ignore",
  ),
  ctest: {
    command: "cmake -B build > /dev/null && ctest --test-dir build",
    cart: "cart.cmake",
    broken: "add_test(NAME adds COMMAND no_cart)",
    files: {
      "CMakeLists.txt": `cmake_minimum_required(VERSION 3.21)
project(shop NONE)
enable_testing()
include(cart.cmake)
add_test(NAME other COMMAND true)`,
      "cart.cmake": `add_test(NAME adds COMMAND true)
add_test(NAME fails COMMAND sh -c "echo 41 is not 42; false")
add_test(NAME later COMMAND true)
set_tests_properties(later PROPERTIES DISABLED 1)`,
    },
  },
};

export function writeFiles(top: string, files: Record<string, string>): void {
  for (const [path, text] of Object.entries(files)) {
    Deno.mkdirSync(dirname(join(top, path)), { recursive: true });
    Deno.writeTextFileSync(join(top, path), text);
  }
}

/** Plans a run in a new checkout, whose path has a space and a quote in it. */
export function planIn(
  files: Record<string, string>,
  command: string,
  select?: Selection,
  keepGoing = false,
) {
  const top = Deno.realPathSync(Deno.makeTempDirSync());
  const [dir, reports] = [join(top, "the shop"), join(top, "it's reports")];
  for (const folder of [dir, reports]) Deno.mkdirSync(folder);
  writeFiles(dir, files);
  const plan = planTestRun(command, { dir, reports, select, keepGoing });
  return {
    ...plan,
    top,
    dir,
    async run() {
      const { code, stdout: output } = await $`sh -c ${`exec 2>&1; ${plan.command}`}`.cwd(dir)
        .env(plan.env ?? {}).stdin("null").quiet().noThrow();
      return { code, output, results: plan.read(output) };
    },
    [Symbol.dispose]: () => Deno.removeSync(top, { recursive: true }),
  };
}
