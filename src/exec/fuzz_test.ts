import assert from "node:assert/strict";
import { fuzz } from "../../tests/support/fuzz.ts";
import { treeOf } from "../../tests/support/memory_tree.ts";
import { detectProject } from "../tools/project/detect/detect.ts";
import { commandWords } from "./shell/words.ts";

const MANIFESTS = {
  "package.json": '{"scripts": {"test": "jest"}, "jest": {"bail": 1}, "workspaces": ["a"]}',
  "pyproject.toml": '[tool.pytest.ini_options]\naddopts = "-x"\n[tool.ruff]\n',
  "tox.ini": "[pytest]\naddopts = -x\n  -q\n[testenv]\ncommands = pytest\n",
  "Cargo.toml": '[workspace]\nmembers = ["a"]\n[lib]\ntest = false\n',
  "pom.xml": "<project><properties><skipTests>true</skipTests></properties></project>",
  "build.gradle": "test {\n  filter { exclude 'a' }\n}\n",
};

for (const [file, sample] of Object.entries(MANIFESTS)) {
  Deno.test(`a damaged ${file} gives no blank check`, () =>
    fuzz([sample], (text) => detectProject(treeOf({ [file]: text })), ({ checks }) => {
      for (const { command } of Object.values(checks)) assert.match(command, /\S/);
    }));
}

Deno.test("a damaged check command gives only words", () =>
  fuzz([`cd a && A=1 npm test -- "b c" 'd' | tee out; make`], commandWords, (commands) => {
    for (const word of commands.flat()) assert.equal(typeof word, "string");
  }));
