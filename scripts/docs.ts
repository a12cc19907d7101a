// Rewrites the parts of the manual that are generated from the code.
import { extname, join } from "node:path";
import { configJsonSchema } from "../src/tools/project/config_schema.ts";
import { formatJson } from "../src/core/documents/json_file.ts";
import { writeAtomic } from "../src/exec/system/files.ts";
import { commandsPage } from "./docs/commands.ts";
import { configurationPage } from "./docs/configuration.ts";
import { withKeySheet } from "./docs/keys.ts";
import { ROOT } from "./project.ts";

/** Each file's text as it should be, by its path from the root. */
export async function generatedFiles(): Promise<[path: string, text: string][]> {
  const drafts = Object.entries({
    "docs/commands.md": await commandsPage(),
    "docs/configuration.md": configurationPage(),
    "docs/config.schema.json": formatJson(configJsonSchema()),
    "docs/tui.md": withKeySheet(Deno.readTextFileSync(join(ROOT, "docs/tui.md"))),
  });
  return await Promise.all(drafts.map(async ([path, text]) => [path, await formatted(path, text)]));
}

async function formatted(path: string, text: string): Promise<string> {
  const args = ["fmt", "--ext", extname(path).slice(1), "-"];
  const child = new Deno.Command(Deno.execPath(), { args, cwd: ROOT, stdin: "piped", stdout: "piped" })
    .spawn();
  const [{ success, stdout }] = await Promise.all([
    child.output(),
    new Blob([text]).stream().pipeTo(child.stdin),
  ]);
  if (!success) throw new Error(`Cannot format ${path}`);
  return new TextDecoder().decode(stdout);
}

if (import.meta.main) {
  for (const [path, text] of await generatedFiles()) writeAtomic(join(ROOT, path), text);
}
