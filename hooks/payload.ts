// Claude Code's hook payload. It is read by hand, since loading zod would double the cost of every tool call.
import { realPath } from "../src/system/paths.ts";

export type Fields = Record<string, unknown>;

export interface Payload {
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

export const EDITING_TOOLS: readonly string[] = ["Edit", "Write", "MultiEdit", "NotebookEdit"];
export const DISPATCHING_TOOLS: readonly string[] = ["Agent", "Task"];

export function parsePayload(json: string): Payload {
  const fields = fieldsOf(JSON.parse(json));
  const cwd = textOf(fields.cwd) ?? Deno.cwd();
  return {
    event: textOf(fields.hook_event_name) ?? "",
    session: textOf(fields.session_id) ?? "",
    cwd,
    root: realPath(Deno.env.get("CLAUDE_PROJECT_DIR") || Deno.cwd()),
    transcript: textOf(fields.transcript_path) ?? "",
    agentId: textOf(fields.agent_id),
    agentType: textOf(fields.agent_type),
    tool: textOf(fields.tool_name) ?? "",
    toolUse: textOf(fields.tool_use_id),
    input: fieldsOf(fields.tool_input),
    fields,
  };
}

/** The absolute path that an editing tool writes. `..` stays in it, since only the file system can resolve that. */
export function editedFile({ input, cwd }: Payload): string {
  const path = textOf(input.file_path) ?? textOf(input.notebook_path) ?? "";
  return path.startsWith("/") ? path : `${cwd}/${path}`;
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
