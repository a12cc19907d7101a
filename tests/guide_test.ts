// Types the guide's commands into the demo's sample, page after page, and compares what it shows of their output.
import assert from "node:assert/strict";
import { join } from "node:path";
import MarkdownIt from "markdown-it";
import { ROOT } from "../scripts/project.ts";
import { createSample } from "../src/fronts/cli/demo_sample.ts";
import { buildProgram } from "../src/fronts/cli/program.ts";
import { TestProject } from "./support/project.ts";

const read = (path) => Deno.readTextFileSync(join(ROOT, path));
const PAGES = [...read("README.md").matchAll(/\d\. \[.*?\]\((docs\/[\w-]+\.md)\)/g)].map(([, path]) => path);
const blocksOf = (page, language) =>
  new MarkdownIt().parse(read(page), {}).filter(({ info }) => info === language).map(({ content }) =>
    content
  );

/** An ellipsis stands for any text, and seven zeros for a commit. Columns may be of any width. */
function patternOf(shown) {
  const parts = shown.trim().replace(/ +/g, " ").split(/\n?…\n?/).map((part) =>
    part.split("0000000").map(RegExp.escape).join("\\w{7}")
  );
  return new RegExp(`^${parts.join("[^]*")}$`);
}

Deno.test("each page of the guide opens with a command, and shows its real output", async () => {
  await using project = await TestProject.create();
  const cwd = await createSample({ requests: {} });
  using _sample = { [Symbol.dispose]: () => Deno.removeSync(cwd, { recursive: true }) };
  assert.equal(PAGES.length, 8);
  for (const page of PAGES) {
    assert.match(read(page), /^# .*\n\n```console\n\$ /, page);
    for (const step of blocksOf(page, "console").flatMap((block) => block.split(/^\$ /m).slice(1))) {
      const [command, ...shown] = step.split("\n");
      const { code, stdout } = await project.exec(["sh", "-c", `exec 2>&1; ${command}`], { cwd });
      // Not every machine has a sandbox.
      const output = stdout.trim().replace(/ +/g, " ").replace(
        /^\w+ sandbox.*/m,
        "info sandbox Agents, the set-up and checks are confined",
      );
      assert.match(output, patternOf(shown.join("\n")), `${page}: ${command}\n${stdout}`);
      assert.ok(code === 0 || command.includes("doctor"), `${page}: ${command}`);
    }
  }
});

Deno.test("the guide's other commands and their flags exist, and it stays short", async () => {
  const program = await buildProgram({});
  const texts = ["README.md", ...PAGES].map(read);
  const lines = texts.flatMap((text) =>
    [...text.matchAll(/(?:^ *|`)agent-harness ([a-z][^`\n#]*)/gm)].map(([, line]) => line)
  );
  assert.ok(lines.length > 30);
  for (const line of lines.filter((line) => !line.startsWith("takes "))) {
    const words = line.replace(/"[^"]*"/g, "").trim().split(/ +/);
    let command = program;
    for (const word of words) command = command.commands.find((each) => each.name() === word) ?? command;
    assert.notEqual(command, program, line);
    for (const flag of words.filter((word) => word.startsWith("--"))) {
      assert.ok(command.options.some(({ long }) => long === flag), line);
    }
  }
  assert.ok(texts.slice(1).join(" ").match(/\S*\w\S*/g).length < 9000);
});
