// Gemini CLI, confined by a policy file. No approval mode would do: the model can leave plan mode for YOLO.
import { stringify } from "smol-toml";
import { z } from "zod";
import type { Adapter, Launch, LaunchContext, Report } from "./adapter.ts";
import { wholePrompt } from "./agent_process.ts";
import { apiFailure } from "./api_failure.ts";
import { DENIED_PREFIXES, grantedCommands, LOOKING_COMMANDS } from "./commands.ts";
import { count, readerOf, subject, text } from "./event_fields.ts";
import { firstSet } from "./keys.ts";
import { apiHosts, folderIn, GOOGLE_HOSTS, stateFolder } from "./needs.ts";
import type { CallOutcome, CallRequest, Permissions } from "./provider.ts";

export const gemini: Adapter = {
  name: "gemini",
  program: "gemini",
  installHint: "Install or update Gemini CLI (npm install -g @google/gemini-cli), and sign in",
  needs: () => ({
    ...stateFolder(`${folderIn("GEMINI_CLI_HOME", "~")}/.gemini`, SETTINGS),
    hosts: apiHosts(GOOGLE_HOSTS),
  }),
  keys: () => firstSet("GEMINI_API_KEY", "GOOGLE_API_KEY"),
  launch,
  reader,
  explainExit,
};

const SETTINGS = "settings.json trustedFolders.json GEMINI.md agents commands extensions policies skills";
const SIGN_IN_HINT = "Sign in with `gemini`, or set a valid GEMINI_API_KEY";
const SHELL = "run_shell_command";
const READING_TOOLS = ["read_file", "list_directory", "glob", "grep_search"];
const WRITING_TOOLS = ["write_file", "replace"];
const WEB_TOOLS = ["web_fetch", "google_web_search"];
/** Nothing would keep `mv` and `rm` inside the workspace. */
const FILE_COMMANDS = ["git mv", "git rm"];
const HTTP_ERRORS = [400, 401, 402, 403, 404, 408, 429, 500, 502, 503, 504];

function launch(request: CallRequest, { confined, unrestricted, file }: LaunchContext): Launch {
  const { permissions, model } = request;
  const rule = [
    ...unrestricted ? [] : confinement(permissions, confined),
    { toolName: SHELL, commandPrefix: DENIED_PREFIXES, decision: "deny", priority: 999 },
  ];
  const args = [
    "--output-format=stream-json",
    "--skip-trust",
    `--approval-mode=${unrestricted ? "yolo" : permissions.write ? "auto_edit" : "default"}`,
    `--policy=${file("policy.toml", stringify({ rule }))}`,
    ...model === undefined ? [] : [`--model=${model}`],
  ];
  return { args, stdin: literal(wholePrompt(request)), env: confined ? { GEMINI_SANDBOX: "false" } : {} };
}

function confinement(permissions: Permissions, confined: boolean): object[] {
  const { write, network } = permissions;
  const tools = [...READING_TOOLS, ...write ? WRITING_TOOLS : [], ...network ? WEB_TOOLS : []];
  const commands = [...grantedCommands(permissions), ...write ? [...LOOKING_COMMANDS, ...FILE_COMMANDS] : []];
  const allow = { decision: "allow", priority: 998 };
  return [
    { toolName: "*", decision: "deny", priority: 997 },
    { toolName: tools, ...allow },
    ...confined && write
      ? [{ toolName: SHELL, allowRedirection: true, ...allow }]
      : commands.length > 0
      ? [{ toolName: SHELL, commandPrefix: commands, allowRedirection: write, ...allow }]
      : [],
  ];
}

/** The CLI takes `@word` for a file to pull in. It heeds a backslash, but leaves it for the model to see. */
function literal(prompt: string): string {
  const escaped = prompt.replace(/(?<!\\)@(?=\S)/g, "\\@");
  return escaped === prompt ? prompt : `${escaped}\n\nEach "\\@" above stands for a plain at sign.`;
}

const failure = z.object({ type: text, message: text }).optional().catch(undefined);

const eventSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("message"), role: z.literal("assistant"), content: text }),
  z.object({ type: z.literal("tool_use"), tool_id: text, tool_name: text, parameters: subject }),
  z.object({ type: z.literal("tool_result"), tool_id: text, error: failure }),
  z.object({ type: z.literal("error"), message: text }),
  z.object({
    type: z.literal("result"),
    status: text,
    error: failure,
    stats: z.object({ total_tokens: count, input_tokens: count, cached: count }).optional().catch(undefined),
  }),
]);

function reader(): (event: unknown) => Report[] {
  const commands = new Map<string, string>();
  let reply = "";
  let lastError = "";
  return readerOf(eventSchema, (event) => {
    switch (event.type) {
      case "message":
        reply += event.content;
        return [{ type: "words", text: event.content }];
      case "tool_use":
        if (event.tool_name === SHELL) commands.set(event.tool_id, event.parameters);
        return [{ type: "tool", name: event.tool_name, detail: event.parameters }];
      case "tool_result": {
        reply = "";
        const command = commands.get(event.tool_id);
        const isDenied = command && event.error?.type === "policy_violation";
        return [{ type: "tool_ended" }, ...isDenied ? [{ type: "denied", command } as const] : []];
      }
      case "error":
        lastError = event.message;
        return [];
      case "result": {
        // An error is not the last word: the exit code has yet to give its cause.
        const ending: Report = event.status === "success"
          ? { type: "finished", outcome: { kind: "replied", reply } }
          : { type: "provisional", outcome: apiFailure(event.error?.message ?? lastError, SIGN_IN_HINT) };
        if (!event.stats) return [ending];
        // Input includes the cache, and only the total includes reasoning.
        const { total_tokens: total, input_tokens: input, cached } = event.stats;
        const tokens = {
          input: Math.max(0, input - cached),
          output: Math.max(0, total - input),
          cache_read: cached,
          cache_write: 0,
        };
        return [{ type: "total_usage", tokens }, ending];
      }
    }
  });
}

/** After most API errors, the exit code is the HTTP status modulo 256. */
function explainExit(exitCode: number, reason: string): CallOutcome {
  const status = HTTP_ERRORS.find((candidate) => candidate % 256 === exitCode);
  return status ? apiFailure(reason, SIGN_IN_HINT, status) : { kind: "failed", reason };
}
