import type { Command } from "commander";
import type { Imported } from "../../pipeline/importers/importer.ts";
import { subcommand } from "../options.ts";
import { notice, print, printJson } from "../output.ts";

export function addImportCommand(program: Command): void {
  subcommand(
    program,
    "import [path]",
    "take over another tool's files; with no path, all that are found",
    "import",
    "import plan_checkpoints.json",
  )
    .option("--json", "print JSON")
    .action(async (path: string | undefined, { json }: { json?: boolean }) => {
      const { openProject } = await import("../../pipeline/project.ts");
      const { importFrom } = await import("../../pipeline/importers/importers.ts");
      const imported: Imported[] = [];
      // Each is told at once, since a later one may fail.
      for await (const each of importFrom(await openProject(), path)) {
        imported.push(each);
        if (!json) tell(each);
      }
      if (json) printJson({ imported });
    });
}

function tell({ source, summary, notes, next }: Imported): void {
  print(`${source}: ${summary}`);
  for (const note of notes) notice(`note: ${note}`);
  if (next) notice(`Next: ${next}`);
}
