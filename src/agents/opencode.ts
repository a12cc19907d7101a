// OpenCode, confined by an agent that is defined for the call. The shell of its own `plan` agent can write.
import { parse } from "jsonc-parser";
import { z } from "zod";
import type { Adapter, Launch, LaunchContext, Report } from "./adapter.ts";
import { wholePrompt } from "./agent_process.ts";
import { apiFailure, MODEL_HINT } from "./api_failure.ts";
import { DENIED_PREFIXES, grantedCommands, LOOKING_COMMANDS } from "./commands.ts";
import { count, optionalNumber, readerOf, subject, text } from "./event_fields.ts";
import { vendorKeys } from "./keys.ts";
import { apiHosts, COMMON_HOSTS, folderIn, stateFolder } from "./needs.ts";
import type { CallOutcome, CallRequest, Permissions } from "./provider.ts";

export const opencode: Adapter = {
  name: "opencode",
  program: "opencode",
  installHint: "Install or update OpenCode: npm install -g opencode-ai",
  needs,
  keys: vendorKeys,
  launch,
  reader,
};

const SIGN_IN_HINT = "Run `opencode auth login`, or set a valid API key";
const AGENT = "agent-harness";
/** OpenCode holds their arguments to the workspace. */
const FILE_COMMANDS = ["cp", "mkdir", "mv", "rm", "touch"];

/** Of a model that it does not know, it says only "Unexpected server error". */
const CANNOT_START: CallOutcome = {
  kind: "unusable",
  reason: "opencode failed before it asked the model anything, as it does when it does not know the model",
  hint: `${MODEL_HINT}; \`opencode models\` lists them`,
};

const inheritedConfig = z.looseObject({ agent: z.looseObject({}).optional() }).catch({});

function needs(): ReturnType<Adapter["needs"]> {
  const own = (variable: string, fallback: string): string => `${folderIn(variable, fallback)}/opencode`;
  const settings = "config.json opencode.json opencode.jsonc AGENTS.md " +
    "agent agents command commands plugin plugins skill skills tool tools";
  // It does not start unless it can write beside its settings.
  const { writable, readable } = stateFolder(own("XDG_CONFIG_HOME", "~/.config"), settings);
  return {
    writable: [...writable, own("XDG_DATA_HOME", "~/.local/share"), own("XDG_STATE_HOME", "~/.local/state")],
    readable,
    hosts: apiHosts(`${COMMON_HOSTS} opencode.ai models.dev`),
  };
}

function launch(request: CallRequest, { confined, unrestricted }: LaunchContext): Launch {
  const { permissions, cwd, model } = request;
  const permission = unrestricted
    ? { "*": "allow", bash: shellRules(["*"]) }
    : confinement(permissions, confined);
  const inherited = inheritedConfig.parse(parse(Deno.env.get("OPENCODE_CONFIG_CONTENT") ?? ""));
  const agent = { ...inherited.agent, [AGENT]: { mode: "primary", permission } };
  const args = [
    "run",
    "--format=json",
    `--dir=${cwd}`,
    `--agent=${AGENT}`,
    // Without a title it pays a model for one, and does not report that.
    `--title=${request.feature} ${request.role}`,
    ...unrestricted ? ["--auto"] : [],
    ...model === undefined ? [] : [`--model=${model}`],
  ];
  const env = { OPENCODE_CONFIG_CONTENT: JSON.stringify({ ...inherited, agent }) };
  return { args, stdin: wholePrompt(request), env };
}

/** The last rule that matches wins. None may be `ask`, which ends the run. */
function confinement(permissions: Permissions, confined: boolean): object {
  const { write, network } = permissions;
  const tools = [
    "read",
    "grep",
    "glob",
    ...write ? ["edit"] : [],
    ...network ? ["webfetch", "websearch"] : [],
  ];
  const commands = [...grantedCommands(permissions), ...write ? [...LOOKING_COMMANDS, ...FILE_COMMANDS] : []];
  return {
    "*": "deny",
    ...Object.fromEntries(tools.map((tool) => [tool, "allow"])),
    ...commands.length > 0 && { bash: { ...shellRules(commands), ...!write && { "*>*": "deny" } } },
    ...confined && write && { bash: shellRules(["*"]), external_directory: "allow" },
  };
}

function shellRules(allowed: string[]): Record<string, string> {
  return Object.fromEntries([
    ...allowed.filter((prefix) => !DENIED_PREFIXES.includes(prefix)).map((
      prefix,
    ) => [`${prefix} *`, "allow"]),
    ...DENIED_PREFIXES.map((prefix) => [`${prefix} *`, "deny"]),
  ]);
}

const step = z.object({
  reason: text,
  cost: optionalNumber,
  tokens: z.object({
    input: count,
    output: count,
    reasoning: count,
    cache: z.object({ read: count, write: count }).catch({ read: 0, write: 0 }),
  }).optional().catch(undefined),
});

const eventSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("step_start") }),
  z.object({ type: z.literal("text"), part: z.object({ text }) }),
  z.object({
    type: z.literal("tool_use"),
    part: z.object({ tool: text, state: z.object({ input: subject, error: text }) }),
  }),
  z.object({ type: z.literal("step_finish"), part: step }),
  z.object({
    type: z.literal("error"),
    error: z.object({
      name: text,
      data: z.object({ message: text, statusCode: optionalNumber, responseBody: text }).optional(),
    }),
  }),
]);

function reader(): (event: unknown) => Report[] {
  let reply = "";
  let started = false;
  return readerOf(eventSchema, (event) => {
    switch (event.type) {
      case "step_start":
        started = true;
        reply = "";
        return [{ type: "working" }];
      case "text":
        reply += event.part.text;
        return [{ type: "words", text: `${event.part.text}\n` }];
      case "tool_use": {
        const { tool: name, state: { input: detail, error } } = event.part;
        const denied = name === "bash" &&
          /^The user (?:has specified a rule|rejected permission)/.test(error);
        return [
          { type: "tool", name, detail },
          { type: "tool_ended" },
          ...denied ? [{ type: "denied", command: detail } as const] : [],
        ];
      }
      case "step_finish":
        return [...usageOf(event.part), ...endingOf(event.part, reply)];
      case "error": {
        const { name, data } = event.error;
        // Only the body tells an empty account from a rate limit.
        const message = `${data?.message || name} ${data?.responseBody ?? ""}`;
        const status = name === "ProviderAuthError" ? 401 : data?.statusCode;
        const outcome = apiFailure(message, SIGN_IN_HINT, status);
        const cannotStart = !started && name === "UnknownError" && outcome.kind === "failed";
        return [{ type: "provisional", outcome: cannotStart ? CANNOT_START : outcome }];
      }
    }
  });
}

function endingOf({ reason }: z.infer<typeof step>, reply: string): Report[] {
  if (reason === "tool-calls") return [];
  if (reason === "stop") return [{ type: "finished", outcome: { kind: "replied", reply } }];
  const outcome = apiFailure(`The model stopped early (${reason})`, SIGN_IN_HINT);
  return [{ type: "provisional", outcome }];
}

function usageOf({ tokens, cost }: z.infer<typeof step>): Report[] {
  if (!tokens) return [];
  const { input, output, reasoning, cache } = tokens;
  const counted = { input, output: output + reasoning, cache_read: cache.read, cache_write: cache.write };
  return [{ type: "more_usage", tokens: counted, costUsd: cost }];
}
