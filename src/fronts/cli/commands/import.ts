import type { Command } from "commander";
import { openHarness } from "../../../engine/harness/harness.ts";
import type { Imported } from "../../../engine/importers/importer.ts";
import { printJson } from "../../../exec/system/output.ts";
import { subcommand } from "../../shared/options.ts";
import { tellImported } from "../imported_text.ts";

export function addImportCommand(program: Command): void {
  subcommand(
    program,
    "import [path]",
    "take over another tool's files; with no path, all that are found",
    "import",
    "import plan_checkpoints.json",
    "import specs/001-loans",
  )
    .option("--json", "print JSON")
    .action(async (path: string | undefined, { json }: { json?: boolean }) => {
      const imported: Imported[] = [];
      // Each is told at once, since a later one may fail.
      for await (const each of await (await openHarness()).importFrom(path)) {
        imported.push(each);
        if (!json) tellImported(each);
      }
      if (json) printJson({ imported });
    });
}
