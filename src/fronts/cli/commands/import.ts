import type { Command } from "commander";
import type { Imported } from "../../../engine/importers/importer.ts";
import { tellImported } from "../imported_text.ts";
import { subcommand } from "../options.ts";
import { printJson } from "../output.ts";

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
      const { openProject } = await import("../../../engine/feature/project.ts");
      const { importFrom } = await import("../../../engine/importers/importers.ts");
      const imported: Imported[] = [];
      // Each is told at once, since a later one may fail.
      for await (const each of importFrom(await openProject(), path)) {
        imported.push(each);
        if (!json) tellImported(each);
      }
      if (json) printJson({ imported });
    });
}
