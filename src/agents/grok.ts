// Grok Build, held by its rules. Written from its manual, and never run.
import { z } from "zod";
import type { Adapter, Launch, LaunchContext, Report } from "./adapter.ts";
import { wholePrompt } from "./agent_process.ts";
import { apiFailure } from "./api_failure.ts";
import { usage } from "./claude/schema.ts";
import { DENIED_PREFIXES, grantedCommands, LOOKING_COMMANDS } from "./commands.ts";
import { optionalNumber, readerOf, subject, text } from "./event_fields.ts";
import { firstSet } from "./keys.ts";
import { apiHosts, folderIn, stateFolder } from "./needs.ts";
import type { CallOutcome, CallRequest, Permissions } from "./provider.ts";

export const grok: Adapter = {
  name: "grok",
  program: "grok",
  installHint: "Install or update Grok Build: https://github.com/xai-org/grok-build",
  needs: () => ({
    ...stateFolder(folderIn("GROK_HOME", "~/.grok"), "config.toml bin hooks plugins skills"),
    hosts: apiHosts("*.x.ai *.grok.com"),
  }),
  keys: () => firstSet("XAI_API_KEY"),
  launch,
  reader,
};

const SIGN_IN_HINT = "Sign in with `grok`, or set a valid XAI_API_KEY";

function launch(request: CallRequest, { confined, unrestricted, file }: LaunchContext): Launch {
  const args = [
    `--prompt-file=${file("prompt.md", wholePrompt(request))}`,
    "--verbatim",
    "--output-format=streaming-json",
    "--no-auto-update",
    ...unrestricted ? ["--always-approve"] : confinement(request.permissions, confined),
    ...DENIED_PREFIXES.map((prefix) => `--deny=Bash(${prefix}:*)`),
    ...request.model === undefined ? [] : [`--model=${request.model}`],
  ];
  return { args };
}

/** A sandbox that cannot start only warns, so the tools and the rules have to hold without it. */
function confinement(permissions: Permissions, confined: boolean): string[] {
  const { write, network } = permissions;
  const always = ["--permission-mode=dontAsk", "--deny=MCPTool"];
  const sandbox = `--sandbox=${confined ? "off" : write ? "workspace" : "read-only"}`;
  if (!write) return [...always, sandbox, "--tools=read_file,grep,list_dir"];
  const commands = confined
    ? ["Bash"]
    : [...grantedCommands(permissions), ...LOOKING_COMMANDS].map((prefix) => `Bash(${prefix}:*)`);
  return [
    ...always,
    sandbox,
    ...["Edit(./**)", "Write(./**)", ...commands].map((rule) => `--allow=${rule}`),
    network ? "--allow=WebFetch" : "--disallowed-tools=web_search,web_fetch",
  ];
}

const spend = { usage: usage.optional(), total_cost_usd: optionalNumber };

const eventSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("text"), data: text }),
  z.object({ type: z.literal("tool_call"), toolName: text, rawInput: subject }),
  z.object({ type: z.literal("usage"), usage }),
  z.object({ type: z.literal("end"), stopReason: text, ...spend }),
  z.object({ type: z.literal("error"), message: text, ...spend }),
]);

function reader(): (event: unknown) => Report[] {
  let reply = "";
  let failure: CallOutcome | undefined;
  return readerOf(eventSchema, (event) => {
    switch (event.type) {
      case "text":
        reply += event.data;
        return [{ type: "words", text: event.data }];
      case "tool_call":
        reply = "";
        return [{ type: "tool", name: event.toolName, detail: event.rawInput }];
      case "usage":
        return [{ type: "more_usage", tokens: event.usage }];
    }
    const totals: Report[] = event.usage
      ? [{ type: "total_usage", tokens: event.usage, costUsd: event.total_cost_usd }]
      : [];
    if (event.type === "error") {
      failure = apiFailure(event.message, SIGN_IN_HINT);
      return [...totals, { type: "provisional", outcome: failure }];
    }
    const outcome: CallOutcome = event.stopReason === "end_turn"
      ? { kind: "replied", reply }
      : failure ?? apiFailure(`The model stopped early (${event.stopReason})`, SIGN_IN_HINT);
    return [...totals, { type: "finished", outcome }];
  });
}
