// Rewrites the parts of the manual that are generated from the code.
import $ from "dax";
import { extname, join } from "node:path";
import { formatJson } from "../src/core/documents/json_file.ts";
import { writeAtomic } from "../src/exec/system/files.ts";
import { configJsonSchema } from "../src/tools/project/config_schema.ts";
import { commandsPage } from "./docs/commands.ts";
import { configurationPage } from "./docs/configuration.ts";
import { withKeySheet } from "./docs/keys.ts";
import { ROOT } from "./project.ts";

/** Each file's text as it should be, by its path from the root. */
export async function generatedFiles(): Promise<[path: string, text: string][]> {
  const drafts = Object.entries({
    "docs/reference/commands.md": await commandsPage(),
    "docs/reference/configuration.md": configurationPage(),
    "docs/config.schema.json": formatJson(configJsonSchema()),
    "docs/reference/tui.md": withKeySheet(Deno.readTextFileSync(join(ROOT, "docs/reference/tui.md"))),
  });
  return await Promise.all(drafts.map(async ([path, text]) => [path, await formatted(path, text)]));
}

async function formatted(path: string, text: string): Promise<string> {
  const format = $`${Deno.execPath()} fmt --ext ${extname(path).slice(1)} -`;
  return (await format.cwd(ROOT).stdinText(text).stdout("piped")).stdout;
}

if (import.meta.main) {
  for (const [path, text] of await generatedFiles()) writeAtomic(join(ROOT, path), text);
}
