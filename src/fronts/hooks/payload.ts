// A client's hook payload. Codex and the Pi extension use Claude Code's shape, with tools of their own.
// It is read by hand, since loading zod would double the cost of every tool call.
import { isAbsolute } from "node:path";
import type { Target } from "../../tools/install/layout.ts";
import { checkoutAround, realPath } from "../../exec/system/paths.ts";
import { homeFolder, ownSpelling } from "../../exec/system/platform.ts";

export type Fields = Record<string, unknown>;

export interface Payload {
  client: Target;
  event: string;
  session: string;
  cwd: string;
  /** The real path of the folder whose settings hold the hook line. */
  root: string;
  transcript: string;
  /** Set inside a subagent, and on its start and stop. */
  agentId: string | undefined;
  agentType: string | undefined;
  tool: string;
  toolUse: string | undefined;
  input: Fields;
  /** All of it, for the fields that only one event has. */
  fields: Fields;
}

export const EDITING_TOOLS: readonly string[] = "Edit Write MultiEdit NotebookEdit apply_patch edit write"
  .split(" ");
export const SHELL_TOOLS: readonly string[] = ["Bash", "PowerShell", "bash"];
export const DISPATCHING_TOOLS: readonly string[] = ["Agent", "Task"];

export function parsePayload(json: string, named?: string): Payload {
  const fields = fieldsOf(JSON.parse(json));
  const cwd = ownSpelling(textOf(fields.cwd) ?? Deno.cwd());
  const client = named === "codex" || named === "pi" ? named : "claude";
  return {
    client,
    event: textOf(fields.hook_event_name) ?? "",
    session: textOf(fields.session_id) ?? "",
    cwd,
    root: client === "claude"
      ? realPath(Deno.env.get("CLAUDE_PROJECT_DIR") || Deno.cwd())
      : checkoutAround(cwd) ?? realPath(cwd),
    transcript: textOf(fields.transcript_path) ?? "",
    agentId: textOf(fields.agent_id),
    agentType: textOf(fields.agent_type),
    tool: textOf(fields.tool_name) ?? "",
    toolUse: textOf(fields.tool_use_id),
    input: fieldsOf(fields.tool_input),
    fields,
  };
}

/** The absolute paths that an editing tool writes. `..` stays in them, since only the file system can resolve that. */
export function editedFiles({ client, tool, input, cwd }: Payload): string[] {
  if (tool === "apply_patch") return patchedFiles(textOf(input.command) ?? "", cwd);
  const path = client === "pi"
    ? (textOf(input.path) ?? "").replace(/^@/, "").replace(/^~(?=\/)/, () => homeFolder() ?? "~")
    : textOf(input.file_path) ?? textOf(input.notebook_path) ?? "";
  return [absolute(path, cwd)];
}

/** Every file that a patch of Codex's adds, changes, deletes or moves another to. */
export function patchedFiles(patch: string, cwd: string): string[] {
  // Codex lets a header be indented, except within an update, where such a line is context.
  const paths: string[] = [];
  let isInUpdate = false;
  for (const line of patch.split("\n")) {
    const header: string = isInUpdate ? line.trimEnd() : line.trim();
    const [, verb, path] = /^\*\*\* (Add File|Delete File|Update File|Move to): (.+)$/.exec(header) ?? [];
    if (path === undefined) continue;
    paths.push(absolute(path, cwd));
    isInUpdate = verb === "Update File" || verb === "Move to";
  }
  return paths;
}

function absolute(path: string, cwd: string): string {
  return isAbsolute(path) ? path : `${cwd}/${path}`;
}

export function fieldsOf(value: unknown): Fields {
  return typeof value === "object" && value !== null ? value as Fields : {};
}

export function listOf(value: unknown): Fields[] {
  return Array.isArray(value) ? value.map(fieldsOf) : [];
}

export function textOf(value: unknown): string | undefined {
  return typeof value === "string" ? value : undefined;
}
