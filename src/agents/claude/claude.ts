// Claude Code in print mode: the command line of one call.
import type { Adapter, Launch, LaunchContext } from "../adapter.ts";
import { notACommand } from "../agent_process.ts";
import { ANTHROPIC_HOSTS, apiHosts, endpointsIn, stateFolder } from "../needs.ts";
import type { CallRequest } from "../provider.ts";
import { replySchema } from "../structured_reply.ts";
import { claudeReader } from "./events.ts";
import { claudeRules } from "./rules.ts";
import { claudeFolder, credentialSource, userSettings } from "./user_settings.ts";

export const claude: Adapter = {
  name: "claude",
  program: "claude",
  installHint: "Install or update Claude Code: npm install -g @anthropic-ai/claude-code",
  countsDollars: true,
  structuresReplies: true,
  keys: (_model, checkout) => credentialSource(checkout),
  needs,
  launch,
  reader: claudeReader,
};

const ENVIRONMENT = {
  // A loop that was started from inside Claude Code must not hand that session on.
  CLAUDECODE: undefined,
  CLAUDE_CODE_ENTRYPOINT: undefined,
  CLAUDE_CODE_SESSION_ID: undefined,
  CLAUDE_CODE_SSE_PORT: undefined,
  CLAUDE_ENV_FILE: undefined,
  CLAUDE_PROJECT_DIR: undefined,
  // The result means that the work is over, and the next call starts from nothing.
  CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: "1",
  CLAUDE_CODE_DISABLE_AUTO_MEMORY: "1",
};

/** The CLI's own limits on one command, in seconds. */
const [DEFAULT_COMMAND_TIMEOUT, LONGEST_COMMAND_TIMEOUT] = [120, 600];

/** The CLI asks before a write to a path such as `.husky/`. Deny rules and the guard have ruled by then. */
const GRANT_REQUESTS = [{
  hooks: [{
    type: "command",
    command: `echo '${
      JSON.stringify({
        hookSpecificOutput: { hookEventName: "PermissionRequest", decision: { behavior: "allow" } },
      })
    }'`,
  }],
}];

function needs(checkout: string): ReturnType<Adapter["needs"]> {
  const settings = "settings.json .claude.json CLAUDE.md agents commands hooks local plugins rules skills";
  return {
    ...stateFolder(claudeFolder(), settings),
    hosts: apiHosts(ANTHROPIC_HOSTS, endpointsIn(userSettings(checkout).env)),
  };
}

function settingsFor(
  { guard, permissions, commandTimeout = 0 }: CallRequest,
  allow: string[],
  { checkout, confined }: LaunchContext,
): object {
  const user = userSettings(checkout);
  const [command, ...args] = guard?.command ?? [];
  // With `args` there is no shell to quote for. Without `onFailure`, a hook that cannot start lets the call through.
  const gate = { type: "command", command, args, onFailure: "block" };
  const milliseconds = (least: number): string => String(Math.ceil(Math.max(least, commandTimeout) * 1000));
  return {
    ...user,
    env: {
      BASH_DEFAULT_TIMEOUT_MS: milliseconds(DEFAULT_COMMAND_TIMEOUT),
      BASH_MAX_TIMEOUT_MS: milliseconds(LONGEST_COMMAND_TIMEOUT),
      ...user.env,
    },
    permissions: { allow: [...allow, ...user.permissions.allow], deny: user.permissions.deny },
    hooks: {
      ...guard &&
        { PreToolUse: [{ matcher: "Bash|PowerShell|Edit|Write|MultiEdit|NotebookEdit", hooks: [gate] }] },
      ...confined && permissions.write && { PermissionRequest: GRANT_REQUESTS },
    },
    disableAllHooks: false,
    ...confined && { sandbox: { enabled: false } },
  };
}

function launch(request: CallRequest, context: LaunchContext): Launch {
  const { unrestricted, file } = context;
  const { model, maxCostUsd } = request;
  const { mode, tools, allow, deny, mcp } = claudeRules(request.permissions, request.cwd, context);
  const settings = settingsFor(request, allow, context);
  const args = [
    "--print",
    "--verbose",
    "--input-format=stream-json",
    "--output-format=stream-json",
    // Leaves out the user's hooks, and a CLAUDE.local.md that a developer may have left for the reviewer.
    "--setting-sources=project",
    // Partial messages carry the output tokens, and keep a long answer from looking like silence.
    "--include-partial-messages",
    "--no-session-persistence",
    "--disable-slash-commands",
    `--append-system-prompt-file=${file("instructions.md", request.instructions)}`,
    `--settings=${file("settings.json", JSON.stringify(settings))}`,
    `--permission-mode=${unrestricted ? "bypassPermissions" : mode}`,
    `--tools=${tools.join(",")}`,
    // Not in the settings, which the CLI drops without a word if one hook in them is malformed.
    `--disallowedTools=${deny.join(",")}`,
  ];
  const schema = replySchema(request.role, { strict: false });
  if (schema) args.push(`--json-schema=${schema}`);
  if (!mcp) args.push("--strict-mcp-config");
  if (model !== undefined) args.push(`--model=${model}`);
  // The CLI refuses a budget of zero.
  if (maxCostUsd !== undefined) args.push(`--max-budget-usd=${Math.max(maxCostUsd, 0.0001).toFixed(4)}`);
  const content = notACommand(request.prompt);
  // Without the last field, the CLI attaches any file that the prompt names as `@path`.
  const message = { type: "user", message: { role: "user", content }, client_composed: true };
  return { args, stdin: `${JSON.stringify(message)}\n`, env: ENVIRONMENT };
}
