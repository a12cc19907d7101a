// Pi. It exits 0 whatever happens, so the last message of the model is what counts.
import { z } from "zod";
import { exists } from "../exec/system/files.ts";
import type { Adapter, Launch, LaunchContext, Report } from "./adapter.ts";
import { notACommand } from "./agent_process.ts";
import { apiFailure } from "./api_failure.ts";
import { count, optionalNumber, optionalText, readerOf, subject, text } from "./event_fields.ts";
import { vendorKeys } from "./keys.ts";
import { apiHosts, COMMON_HOSTS, folderIn, stateFolder } from "./needs.ts";
import type { CallOutcome, CallRequest } from "./provider.ts";

export const pi: Adapter = {
  name: "pi",
  program: "pi",
  // Under an older Node, npm quietly installs an older Pi.
  installHint:
    "With Node 22.19 or later, install or update Pi (npm install -g @earendil-works/pi-coding-agent), and sign in",
  cannotConfine: "writers",
  needs,
  keys: vendorKeys,
  launch,
  reader,
};

const SETTINGS = "settings.json mcp.json AGENTS.md extensions git npm prompts skills";
const SIGN_IN_HINT = "Sign in with /login in `pi`, or set a valid API key";

function needs(): ReturnType<Adapter["needs"]> {
  const folder = folderIn("PI_CODING_AGENT_DIR", "~/.pi/agent");
  const { writable, readable } = stateFolder(folder, SETTINGS);
  // A blank one of these would not mean the same as none.
  const present = [`${folder}/models.json`, `${folder}/SYSTEM.md`].filter(exists);
  return { writable, readable: [...readable, ...present], hosts: apiHosts(COMMON_HOSTS) };
}

/** Pi has no rules of its own, so an extension puts each tool call to the guard. If that throws, the call is blocked. */
function guardExtension(command: string[]): string {
  return `import { execFileSync } from "node:child_process";
const [program, ...args] = ${JSON.stringify([...command, "--client", "pi"])};
export default (pi) => pi.on("tool_call", ({ toolName, toolCallId, input }, { cwd }) => {
  if (!["bash", "edit", "write"].includes(toolName)) return;
  const call = { hook_event_name: "PreToolUse", cwd, tool_name: toolName, tool_use_id: toolCallId, tool_input: input };
  const answer = execFileSync(program, args, { input: JSON.stringify(call), encoding: "utf8" });
  const reason = answer && JSON.parse(answer).hookSpecificOutput?.permissionDecisionReason;
  if (reason) return { block: true, reason };
});
`;
}

function launch(request: CallRequest, { unrestricted, file }: LaunchContext): Launch {
  const { instructions, prompt, model, guard, permissions: { write } } = request;
  const args = [
    ...["--mode", "json", "--no-session"],
    // The workspace's own extensions are code that a developer may just have written.
    "--no-approve",
    ...["--append-system-prompt", file("instructions.md", instructions)],
    ...unrestricted ? [] : ["--tools", `read,grep,find,ls${write ? ",edit,write,bash" : ""}`, "--no-mcp"],
    ...write && guard ? ["--extension", file("guard.js", guardExtension(guard.command))] : [],
    ...model === undefined ? [] : ["--model", model],
  ];
  return { args, stdin: notACommand(prompt) };
}

const message = z.object({
  role: z.literal("assistant"),
  content: z.array(z.object({ text: optionalText })).catch([]),
  stopReason: text,
  errorMessage: optionalText,
  usage: z.object({
    input: count,
    output: count,
    cacheRead: count,
    cacheWrite: count,
    cost: z.object({ total: optionalNumber }).catch({}),
  }).optional().catch(undefined),
});

const eventSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("message_end"), message }),
  z.object({ type: z.literal("tool_execution_start"), toolName: text, args: subject }),
  z.object({ type: z.literal("tool_execution_end") }),
  z.object({ type: z.literal("agent_settled") }),
]);

function reader(): (event: unknown) => Report[] {
  let outcome: CallOutcome | undefined;
  return readerOf(eventSchema, (event) => {
    switch (event.type) {
      case "tool_execution_start":
        return [{ type: "tool", name: event.toolName, detail: event.args }];
      case "tool_execution_end":
        return [{ type: "tool_ended" }];
      case "message_end":
        outcome = outcomeOf(event.message);
        return [
          ...wordsOf(event.message),
          ...usageOf(event.message),
          outcome ? { type: "provisional", outcome } : { type: "working" },
        ];
      case "agent_settled":
        return outcome ? [{ type: "finished", outcome }] : [];
    }
  });
}

function outcomeOf({ stopReason, errorMessage, content }: z.infer<typeof message>): CallOutcome | undefined {
  if (stopReason === "toolUse") return undefined;
  if (stopReason === "stop") {
    return {
      kind: "replied",
      reply: content.map(({ text }) => text ?? "").join(""),
    };
  }
  return apiFailure(errorMessage ?? `The model stopped early (${stopReason})`, SIGN_IN_HINT);
}

function wordsOf({ content }: z.infer<typeof message>): Report[] {
  return content.flatMap(({ text }) => text ? { type: "words", text: `${text}\n` } : []);
}

function usageOf({ usage }: z.infer<typeof message>): Report[] {
  if (!usage) return [];
  const { input, output, cacheRead: cache_read, cacheWrite: cache_write, cost } = usage;
  return [{ type: "more_usage", tokens: { input, output, cache_read, cache_write }, costUsd: cost.total }];
}
