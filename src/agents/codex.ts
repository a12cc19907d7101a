// Codex. Its own sandbox is used only where the harness's cannot start.
import { join } from "node:path";
import { z } from "zod";
import { shellWord } from "../core/text.ts";
import { othersCaches } from "../exec/sandbox/caches.ts";
import { isWithin } from "../exec/system/paths.ts";
import { readText } from "../exec/system/files.ts";
import type { Adapter, Launch, LaunchContext, Report } from "./adapter.ts";
import { wholePrompt } from "./agent_process.ts";
import { apiFailure } from "./api_failure.ts";
import { count, readerOf, text } from "./event_fields.ts";
import { firstSet } from "./keys.ts";
import { apiHosts, folderIn, OPENAI_HOSTS, stateFolder } from "./needs.ts";
import type { CallRequest } from "./provider.ts";
import { replySchema } from "./structured_reply.ts";

export const codex: Adapter = {
  name: "codex",
  program: "codex",
  installHint: "Install or update Codex: npm install -g @openai/codex",
  structuresReplies: true,
  keys,
  needs,
  launch,
  reader,
};

const SIGN_IN_HINT = "Run `codex login`, or set a valid API key";

/** A model provider in its config may name a variable of its own. */
function keys(): string[] {
  const config = readText(join(folderIn("CODEX_HOME", "~/.codex"), "config.toml"));
  const own = (config?.match(/(?<=^ *env_key *= *["'])\w+/gm) ?? []).flatMap((name) => firstSet(name));
  return [...new Set([...own, ...firstSet("CODEX_API_KEY", "OPENAI_API_KEY")])];
}

function needs(): ReturnType<Adapter["needs"]> {
  const folder = folderIn("CODEX_HOME", "~/.codex");
  const settings = "config.toml AGENTS.md AGENTS.override.md packages plugins prompts rules skills";
  const endpoints = readText(join(folder, "config.toml"))?.match(/(?<=base_url *= *["'])[^"']+/g) ?? [];
  return {
    ...stateFolder(folder, settings),
    hidden: [join(folder, "hooks.json")],
    hosts: apiHosts(OPENAI_HOSTS, endpoints),
  };
}

/** With its own sandbox off, only the guard keeps it from publishing. It skips a hook that nobody has trusted. */
function guardArguments(command: string[]): string[] {
  const line = JSON.stringify([...command, "--client", "codex"].map(shellWord).join(" "));
  return [
    "--dangerously-bypass-hook-trust",
    `--config=hooks.PreToolUse=[{matcher="Bash|apply_patch",hooks=[{type="command",command=${line}}]}]`,
  ];
}

function launch(request: CallRequest, { checkout, confined, unrestricted, file }: LaunchContext): Launch {
  const schema = replySchema(request.role, { strict: true });
  const { write, network } = request.permissions;
  // Go, for one, runs no test without writing to its cache.
  const caches = confined || !write ? [] : othersCaches(Deno.env.toObject());
  const confinement = [
    `--sandbox=${confined ? "danger-full-access" : write ? "workspace-write" : "read-only"}`,
    ...caches.filter((path) => !isWithin(checkout, path) && !isWithin(path, checkout))
      .map((path) => `--add-dir=${path}`),
    // A command that the user's rules allow would run outside the sandbox.
    "--ignore-rules",
    ...[
      'approval_policy="never"',
      `sandbox_workspace_write.network_access=${network}`,
      // Keeps API keys from the commands that it runs.
      "shell_environment_policy.ignore_default_excludes=false",
      ...network ? [] : ['web_search="disabled"'],
    ].map((setting) => `--config=${setting}`),
  ];
  const args = [
    "exec",
    "--json",
    "--ephemeral",
    "--skip-git-repo-check",
    ...unrestricted ? ["--dangerously-bypass-approvals-and-sandbox"] : confinement,
    ...confined && request.guard ? guardArguments(request.guard.command) : [],
    ...request.model === undefined ? [] : [`--model=${request.model}`],
    ...schema ? [`--output-schema=${file("reply.schema.json", schema)}`] : [],
    "-",
  ];
  return { args, stdin: wholePrompt(request) };
}

const item = z.discriminatedUnion("type", [
  z.object({ type: z.literal("agent_message"), text }),
  z.object({ type: z.literal("command_execution"), command: text }),
  z.object({ type: z.literal("file_change"), changes: z.array(z.object({ path: text })).catch([]) }),
  z.object({ type: z.literal("mcp_tool_call"), tool: text }),
  z.object({ type: z.literal("reasoning") }),
]);

const eventSchema = z.discriminatedUnion("type", [
  z.object({ type: z.enum(["item.started", "item.completed"]), item }),
  z.object({ type: z.literal("error"), message: text }),
  z.object({ type: z.literal("turn.failed"), error: z.object({ message: text }) }),
  z.object({
    type: z.literal("turn.completed"),
    usage: z.object({
      input_tokens: count,
      cached_input_tokens: count,
      cache_write_input_tokens: count,
      output_tokens: count,
    }).optional().catch(undefined),
  }),
]);

function reader(): (event: unknown) => Report[] {
  let reply = "";
  return readerOf(eventSchema, (event) => {
    switch (event.type) {
      case "item.started":
        return [{ type: "working" }, ...toolsOf(event.item)];
      case "item.completed":
        if (event.item.type === "agent_message") {
          reply = event.item.text;
          return [{ type: "working" }, { type: "words", text: `${reply}\n` }];
        }
        return [{ type: "working" }, ...toolsOf(event.item).map((): Report => ({ type: "tool_ended" }))];
      case "error":
        return [{ type: "provisional", outcome: apiFailure(event.message, SIGN_IN_HINT) }];
      case "turn.failed":
        return [{ type: "finished", outcome: apiFailure(event.error.message, SIGN_IN_HINT) }];
      case "turn.completed": {
        const finished: Report = { type: "finished", outcome: { kind: "replied", reply } };
        if (!event.usage) return [finished];
        const { cached_input_tokens: cache_read, cache_write_input_tokens: cache_write } = event.usage;
        // Its count of input includes the cache.
        const input = Math.max(0, event.usage.input_tokens - cache_read - cache_write);
        const tokens = { input, output: event.usage.output_tokens, cache_read, cache_write };
        return [{ type: "total_usage", tokens }, finished];
      }
    }
  });
}

function toolsOf(started: z.infer<typeof item>): Report[] {
  switch (started.type) {
    case "command_execution":
      return [{ type: "tool", name: "shell", detail: started.command }];
    case "file_change":
      return started.changes.map(({ path }) => ({ type: "tool", name: "apply_patch", detail: path }));
    case "mcp_tool_call":
      return [{ type: "tool", name: started.tool, detail: "" }];
    default:
      return [];
  }
}
