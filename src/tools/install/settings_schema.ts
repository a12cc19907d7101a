// What Claude Code accepts as a settings file. On any fault found here it drops the file's hooks without a word.
// Codex's hooks.json has the same shape.
import { printParseErrorCode, visit } from "jsonc-parser";
import { z } from "zod";
import { describeIssues } from "../../core/documents/json_file.ts";
import { HarnessError } from "../../core/error.ts";
import { normalizeText } from "../../core/text.ts";

const text = z.string().optional();
const flag = z.boolean().optional();
const list = z.array(z.unknown()).optional();
const table = z.looseObject({}).optional();

const hook = z.object({
  type: z.enum(["command", "prompt", "agent", "http", "mcp_tool"]),
  command: text,
  timeout: z.number().positive().optional(),
  async: flag,
}).refine(({ type, command }) => type !== "command" || command !== undefined, "Expected a command");
const groups = z.array(z.object({ matcher: text, hooks: z.array(hook) })).optional();

const settingsSchema = z.object({
  // A bad hook on any other event is merely skipped.
  hooks: z.looseObject({ PreToolUse: groups, PermissionRequest: groups }).optional(),
  permissions: z.object({
    allow: list,
    deny: list,
    ask: list,
    additionalDirectories: list,
    defaultMode: z.enum(["default", "manual", "acceptEdits", "plan", "auto", "dontAsk", "bypassPermissions"])
      .optional(),
  }).optional(),
  disableAllHooks: flag,
  allowManagedHooksOnly: flag,
  agent: text,
  alwaysThinkingEnabled: flag,
  apiKeyHelper: text,
  attribution: z.union([z.boolean(), table]).optional(),
  cleanupPeriodDays: z.number().optional(),
  enableAllProjectMcpServers: flag,
  enabledPlugins: table,
  env: table,
  includeCoAuthoredBy: flag,
  language: text,
  model: text,
  outputStyle: text,
  sandbox: table,
  statusLine: table,
});

export type Settings = z.infer<typeof settingsSchema>;

const MAX_DEPTH = 100;

/** Strict JSON, unlike the harness's own files. A BOM is fine, and a blank file holds no settings. */
export function parseSettings(source: string, name: string): Settings {
  const json = normalizeText(source).trimEnd() || "{}";
  let depth = 0;
  const enter = (): void => {
    if (++depth > MAX_DEPTH) throw invalid(`${name}: The JSON is nested too deeply`);
  };
  visit(json, {
    onObjectBegin: enter,
    onArrayBegin: enter,
    onObjectEnd: () => depth--,
    onArrayEnd: () => depth--,
    onError(code, _offset, _length, line, column): void {
      const cause = printParseErrorCode(code).replace(/(?<=.)[A-Z]/g, " $&").toLowerCase();
      const rule = "Not strict JSON, which allows no comment or trailing comma";
      throw invalid(`${name}:${line + 1}:${column + 1}: ${rule}: ${cause}`);
    },
  }, { disallowComments: true });
  const result = settingsSchema.safeParse(JSON.parse(json));
  if (!result.success) throw invalid(`${name}: ${describeIssues(result.error).join("; ")}`);
  return result.data;
}

function invalid(message: string): HarnessError {
  const hint = "The client ignores every hook in such a file. Correct it, then run the command again";
  return new HarnessError("operational", message, { hint });
}
