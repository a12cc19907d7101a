// A small Node project with a real test suite, and the plan and honest work of one feature on it.
import type { EngineOptions } from "./engine.ts";
import type { TestProject } from "./project.ts";
import { type Call, discovery, type Script } from "./scripted_agent.ts";

const HEAD = 'const { test } = require("node:test");\nconst assert = require("node:assert");\n' +
  'const calc = require("../src/calc.js");\n';

export const SOURCE = "exports.add = (a, b) => a + b;\n";
export const ADD_TEST = `${HEAD}test("adds two numbers", () => {\n  assert.equal(calc.add(2, 3), 5);\n});\n`;
export const DOUBLE_TEST =
  `${HEAD}test("doubles a number", () => {\n  assert.equal(calc.double(4), 8);\n});\n`;

export function manifest(fields = {}): string {
  const scripts = { test: "node --test" };
  const known = { name: "calc", version: "2.3.1", scripts, dependencies: { left: "^1.2.0" }, ...fields };
  return `${JSON.stringify(known, null, 2)}\n`;
}

export function calculatorPlan({ task = "", proof = "args: [test/double.test.js]", top = "" } = {}): string {
  const fence = (info: string, text: string): string => `\`\`\`${info}\n${text}\n\`\`\`\n\n`;
  return `# Plan\n\n${top}\n\n## Double\n\nAdd double().\n\n` +
    fence(
      "task",
      `id: a\nfootprint: [src/, test/, package.json, run.sh]\nsatisfies: [AC1, AC2, AC3]\n${task}`,
    ) +
    "## Proofs\n\n" +
    fence("proof", `criteria: [AC1]\ncheck: test\n${proof}\ntests: [test/double.test.js]`) +
    fence(
      "proof",
      "criteria: [AC2]\nkind: preserved\ncheck: test\nargs: [test/add.test.js]\ntests: [test/add.test.js]",
    ) +
    fence("proof", "criteria: [AC3]\nkind: review");
}

export function addDouble(call: Pick<Call, "write">): void {
  call.write("src/calc.js", `${SOURCE}exports.double = (a) => a * 2;\n`);
  call.write("test/double.test.js", DOUBLE_TEST);
}

/** The options of such a project. */
export function calculator(
  script: Script = {},
  { files, config, ...rest }: EngineOptions = {},
): EngineOptions {
  return {
    ...rest,
    files: {
      "package.json": manifest(),
      "CHANGELOG.md": "# Changelog\n\n## 2.3.1 - 2026-01-05\n\n- Add numbers\n",
      "src/calc.js": SOURCE,
      "test/add.test.js": ADD_TEST,
      ...files,
    },
    config: { checks: { test: "node --test" }, workspace: { setup: "" }, ...config },
    script: {
      interviewer: () => discovery(["double(4) is 8", "add still adds", "The code reads well"]),
      planner: () => calculatorPlan(),
      developer(call) {
        addDouble(call);
        return "Done.";
      },
      ...script,
    },
  };
}

export async function gradesIn(project: TestProject): Promise<string[]> {
  return (await project.status()).criteria.map(({ grade }) => grade);
}
