import assert from "node:assert/strict";
import { join } from "node:path";
import { remove, writeAtomic } from "../src/exec/system/files.ts";
import { importFaults, readImportGraph } from "./check_imports.ts";

async function faultsOf(files: Record<string, string>): Promise<string[]> {
  const root = Deno.realPathSync(Deno.makeTempDirSync());
  try {
    for (const [path, text] of Object.entries({ "deno.json": "{}", ...files })) {
      writeAtomic(join(root, path), text);
    }
    return importFaults(await readImportGraph(root));
  } finally {
    remove(root);
  }
}

Deno.test("the import check accepts imports that point down or sideways, and passes over tests", async () => {
  const faults = await faultsOf({
    "mod.ts": 'export * from "./hooks/stop.ts";',
    "src/fronts/hooks/stop.ts": 'import "../src/exec/git/git.ts";',
    "src/exec/git/git.ts": 'import "../checks/run.ts"; import "../core/text.ts"; Deno.cwd();',
    "src/checks/run.ts": "",
    "src/core/text.ts": "",
    "src/core/text_test.ts": 'import "../git/git.ts";',
  });
  assert.deepEqual(faults, []);
});

Deno.test("the import check finds upward imports, IO in the core, stray folders and cycles", async () => {
  const faults = await faultsOf({
    "src/fronts/hooks/stop.ts": "export type Stop = string;",
    "src/core/clock.ts": "Deno.cwd();",
    "src/git/a.ts": 'await import("./b.ts");',
    "src/git/b.ts": 'import "./a.ts";',
    "src/misc/x.ts": "",
    "src/pipeline/run.ts": 'import type { Stop } from "../../hooks/stop.ts";',
  });
  assert.deepEqual(faults, [
    "src/core/clock.ts uses Deno, but the core does no IO",
    "src/misc/x.ts is in no layer: add its folder to LAYERS in scripts/check_imports.ts",
    "src/pipeline/run.ts imports src/fronts/hooks/stop.ts, which is outside the pipeline layer and those below",
    "Import cycle: src/git/a.ts → src/git/b.ts → src/git/a.ts",
  ]);
});
