// Hands a file or a piece of text to the person's own editor.
import { join } from "node:path";
import { HarnessError } from "../../core/error.ts";
import { readText, remove } from "../../exec/system/files.ts";
import { posixShell } from "../../exec/system/platform.ts";
import type { Terminal } from "./ui.ts";

export async function editFile(terminal: Terminal, path: string): Promise<void> {
  const editor = Deno.env.get("VISUAL") || Deno.env.get("EDITOR") || "vi";
  await terminal.lend(async () => {
    // As git does it: the setting is a shell command, and the path is only ever an argument.
    const args = ["-c", `${editor} "$@"`, editor, path];
    const { success, code } = await new Deno.Command(posixShell(), { args }).spawn().status;
    if (success) return;
    throw new HarnessError("operational", `The editor "${editor}" exited ${code}`, {
      hint: "Set $EDITOR to the command that opens yours",
    });
  });
}

export async function editText(terminal: Terminal, text: string): Promise<string> {
  const folder = Deno.makeTempDirSync({ prefix: "agent-harness-" });
  try {
    const path = join(folder, "text.md");
    Deno.writeTextFileSync(path, text);
    await editFile(terminal, path);
    return (readText(path) ?? text).trimEnd();
  } finally {
    remove(folder);
  }
}
