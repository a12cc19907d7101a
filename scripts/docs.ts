// Rewrites the parts of the manual that are generated from the code.
import $ from "dax";
import { extname, join } from "node:path";
import { formatJson } from "../src/core/documents/json_file.ts";
import { writeAtomic } from "../src/exec/system/files.ts";
import { configJsonSchema } from "../src/tools/project/config_schema.ts";
import { commandsPage } from "./docs/commands.ts";
import { configurationPage } from "./docs/configuration.ts";
import { keySheet } from "./docs/keys.ts";
import { toolTable } from "./docs/tools.ts";
import { ROOT } from "./project.ts";

/** Each file's text as it should be, by its path from the root. */
export async function generatedFiles(): Promise<[path: string, text: string][]> {
  const drafts = Object.entries({
    "docs/reference/commands.md": await commandsPage(),
    "docs/reference/configuration.md": configurationPage(),
    "docs/config.schema.json": formatJson(configJsonSchema()),
    "docs/reference/tui.md": withPart("docs/reference/tui.md", keySheet()),
    "docs/reference/mcp.md": withPart("docs/reference/mcp.md", toolTable()),
  });
  return await Promise.all(drafts.map(async ([path, text]) => [path, await formatted(path, text)]));
}

/** A written page, with the part between its two markers replaced. */
function withPart(path: string, part: string): string {
  const marked = /(?<=written by `deno task docs` -->\n).*(?=<!-- end of)/s;
  return Deno.readTextFileSync(join(ROOT, path)).replace(marked, () => `\n${part}\n\n`);
}

async function formatted(path: string, text: string): Promise<string> {
  const format = $`${Deno.execPath()} fmt --ext ${extname(path).slice(1)} -`;
  return (await format.cwd(ROOT).stdinText(text).stdout("piped")).stdout;
}

if (import.meta.main) {
  for (const [path, text] of await generatedFiles()) writeAtomic(join(ROOT, path), text);
}
