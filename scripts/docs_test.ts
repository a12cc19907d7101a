import assert from "node:assert/strict";
import { join } from "node:path";
import { readText } from "../src/exec/system/files.ts";
import { sectionsOf, subcommandsOf } from "../src/fronts/cli/overview.ts";
import { buildProgram } from "../src/fronts/cli/program.ts";
import { configJsonSchema } from "../src/tools/project/config_schema.ts";
import { generatedFiles } from "./docs.ts";
import { keysUnder } from "./docs/configuration.ts";
import { ROOT } from "./project.ts";

Deno.test("the generated pages match the code", async () => {
  const stale = (await generatedFiles()).filter(([path, text]) => readText(join(ROOT, path)) !== text);
  assert.deepEqual(stale.map(([path]) => path), [], "These are out of date. Run: deno task docs");
});

Deno.test("every config key has a description", () => {
  const keys = keysUnder({ path: "", schema: configJsonSchema() });
  assert.ok(keys.some(({ path }) => path === "roles.<name>.fallback.model"));
  assert.deepEqual(keys.filter(({ schema }) => !schema.description).map(({ path }) => path), []);
});

Deno.test("every command has a section and an example, and the first page of help fits a screen", async () => {
  const program = await buildProgram({});
  const all = (command) => subcommandsOf(command).flatMap((inner) => [inner, ...all(inner)]);
  assert.deepEqual(all(program).filter((it) => it.examples.length === 0).map((it) => it.name()), []);
  assert.equal(sectionsOf(program).find(({ title }) => title === "Other")?.commands[0].name(), undefined);

  const page = program.helpInformation();
  for (const command of subcommandsOf(program)) assert.match(page, new RegExp(` ${command.name()}\\b`));
  assert.ok(page.split("\n").length <= 32);
  assert.deepEqual(page.split("\n").filter((line) => line.length > 80), []);
});
