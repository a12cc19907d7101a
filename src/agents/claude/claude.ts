// Claude Code in print mode: the command line of one call.
import type { Adapter, Launch, LaunchContext } from "../adapter.ts";
import type { CallRequest } from "../provider.ts";
import { claudeReader } from "./events.ts";
import { claudeRules } from "./rules.ts";

export const claude: Adapter = {
  name: "claude",
  program: "claude",
  installHint: "Install or update Claude Code: npm install -g @anthropic-ai/claude-code",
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

function launch(request: CallRequest, { checkout, unrestricted, file }: LaunchContext): Launch {
  const { hooks, model, maxCostUsd } = request;
  const { mode, tools, allow, deny, mcp } = claudeRules(request.permissions, request.cwd, checkout);
  const settings = { permissions: { allow }, ...hooks && { hooks, disableAllHooks: false } };
  const args = [
    "--print",
    "--verbose",
    "--output-format=stream-json",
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
  if (!mcp) args.push("--strict-mcp-config");
  if (model !== undefined) args.push(`--model=${model}`);
  // The CLI refuses a budget of zero.
  if (maxCostUsd !== undefined) args.push(`--max-budget-usd=${Math.max(maxCostUsd, 0.0001).toFixed(4)}`);
  // A leading slash would be read as a command, even with commands disabled.
  return { args, stdin: request.prompt.replace(/^\s*\//, "Prompt:\n$&"), env: ENVIRONMENT };
}
