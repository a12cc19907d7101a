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
    "mod.ts": 'export * from "./src/engine/harness/harness.ts";',
    "src/fronts/cli/a.ts": 'import "../shared/b.ts"; import type { Status } from "../../engine/status.ts";',
    "src/fronts/shared/b.ts": 'import "../../exec/git.ts";',
    "src/engine/harness/harness.ts": 'import "../status.ts";',
    "src/engine/status.ts": "export type Status = string;",
    "src/exec/git.ts": 'import "../core/text.ts"; Deno.cwd();',
    "src/core/text.ts": "",
    "src/core/text_test.ts": 'import "../exec/git.ts";',
  });
  assert.deepEqual(faults, []);
});

Deno.test("the import check finds each kind of fault", async () => {
  const faults = await faultsOf({
    "src/core/clock.ts": "Deno.cwd();",
    "src/engine/status.ts": "",
    "src/exec/git/a.ts": 'await import("../shell/b.ts");',
    "src/exec/shell/b.ts": 'import "../git/a.ts";',
    "src/fronts/cli/a.ts": 'import "../tui/b.ts"; import "../../engine/status.ts";',
    "src/fronts/tui/b.ts": 'import type { Store } from "../../store/store.ts";',
    "src/misc/x.ts": "",
    "src/store/store.ts": "export type Store = string;",
    "src/tools/graph.ts": 'import "../engine/status.ts";',
  });
  assert.deepEqual(faults, [
    "src/core/clock.ts uses Deno, but the core does no IO",
    "src/misc/x.ts is in none of the nine folders of src/",
    "src/tools/graph.ts imports src/engine/status.ts, which is outside the tool layer and those below",
    "src/fronts/cli/a.ts imports src/fronts/tui/b.ts, of another front: compose them in src/main.ts",
    "src/fronts/cli/a.ts imports src/engine/status.ts: go through src/engine/harness/",
    "src/fronts/tui/b.ts imports src/store/store.ts: go through src/engine/harness/",
    "src/exec/git and src/exec/shell import each other: " +
    "src/exec/git/a.ts → src/exec/shell/b.ts, src/exec/shell/b.ts → src/exec/git/a.ts",
    "Import cycle: src/exec/git/a.ts → src/exec/shell/b.ts → src/exec/git/a.ts",
  ]);
});
