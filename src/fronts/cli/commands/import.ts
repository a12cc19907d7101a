import { openHarness } from "../../../engine/harness/harness.ts";
import type { Imported } from "../../../engine/importers/importer.ts";
import { printJson } from "../../../exec/system/output.ts";
import type { Command, Json } from "../command.ts";
import { tellImported } from "../imported_text.ts";

export function addCommands(program: Command): void {
  program.command("import [path]")
    .description("take over another tool's files; with no path, all that are found")
    .example("import")
    .example("import plan_checkpoints.json")
    .example("import specs/001-loans")
    .json()
    .action(async (path: string | undefined, { json }: Json) => {
      const imported: Imported[] = [];
      // Each is told at once, since a later one may fail.
      for await (const each of await (await openHarness()).importFrom(path)) {
        imported.push(each);
        if (!json) tellImported(each);
      }
      if (json) printJson({ imported });
    });
}
