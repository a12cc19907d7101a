// Connects Pi to the agent-harness program, which makes every decision. Without the program it gates nothing.
import { spawn } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

const PROGRAM = "agent-harness";
const VERSION = "{{version}}";
const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const MISSING = `${PROGRAM} is not on PATH, so its gates are off`;
const TOOLS = "Its tools are on the agent-harness MCP server, as in tools.mcp__agent_harness__harness_create.";
const HINT = "agent-harness holds a task to agreed paths and checks. Use it when the user asks for a harness " +
  "(harness_create) or an assessment (harness_assess), and do routine work directly.";

export default function (pi) {
  const isInstalled = (process.env.PATH ?? "").split(delimiter).some((dir) => existsSync(join(dir, PROGRAM)));
  if (isInstalled) pi.registerMcpServer?.(PROGRAM, { command: PROGRAM, args: ["mcp"], timeout: 3600 });

  const show = (content) => pi.sendMessage({ customType: PROGRAM, content, display: true });

  async function run(...args) {
    const { stdout, stderr } = await pi.exec(PROGRAM, args, { cwd: ROOT });
    show((stdout + stderr).trim());
  }

  let onSettled = () => {};
  pi.on("agent_settled", () => onSettled());

  async function prompt(ctx, text) {
    await ctx.waitForIdle();
    pi.sendUserMessage(text);
    // Without a terminal, Pi exits as soon as the command returns.
    if (!ctx.hasUI) await new Promise((resolve) => onSettled = resolve);
  }

  async function hook(ctx, event, fields) {
    if (!isActive()) return {};
    const answer = isInstalled ? await callHook(ctx, event, fields) : { systemMessage: MISSING };
    if (answer.systemMessage) ctx.ui.notify(answer.systemMessage, "warning");
    return answer.hookSpecificOutput ?? {};
  }

  pi.on("tool_call", async ({ toolName, toolCallId, input }, ctx) => {
    if (!["bash", "edit", "write"].includes(toolName)) return;
    const call = { tool_name: toolName, tool_use_id: toolCallId, tool_input: input };
    const { permissionDecision: decision, permissionDecisionReason: reason, additionalContext: content } =
      await hook(ctx, "PreToolUse", call);
    if (content) pi.sendMessage({ customType: PROGRAM, content, display: false }, { deliverAs: "steer" });
    const isAllowed = !decision || (decision === "ask" && ctx.hasUI && await ctx.ui.confirm("Allow this?", reason));
    if (!isAllowed) return { block: true, reason };
  });

  pi.on("before_agent_start", async ({ systemPromptOptions }, ctx) => {
    const { additionalContext = HINT } = await hook(ctx, "SessionStart");
    if (isInstalled && systemPromptOptions?.sections) {
      systemPromptOptions.sections.agent_harness = `${additionalContext}\n${TOOLS}`;
    }
  });

  function command(name, description, handle) {
    pi.registerCommand(name, {
      description,
      async handler(text, ctx) {
        const [, verb, rest] = /^(\S*)\s*(.*)$/s.exec(text.trim());
        if (isInstalled) await handle(verb, rest, ctx, () => show(`Usage: /${name} ${description}`));
        else show(MISSING);
      },
    });
  }

  command("harness", "create <task> | run [id] | review [id] | status [id] | use <id> | clear", (verb, rest, ctx, usage) => {
    const which = rest ? ` with thread_id ${JSON.stringify(rest)}` : "";
    if (verb === "create" && rest) {
      return prompt(ctx, "Call harness_create for this task, with the paths that it needs and the commands " +
        `that prove it, then do what the reply says.\n\n${rest}`);
    }
    if (verb === "run") return prompt(ctx, `Call harness_next${which}, and do what the reply says.`);
    if (verb === "review") {
      return prompt(ctx, `Call harness_read${which}, compare the changed files with that contract, and report ` +
        "what is missing, unproven or out of scope. Change nothing.");
    }
    if (verb === "status" || (verb === "use" && rest)) return run(verb, ...rest ? ["--", rest] : []);
    return verb === "clear" ? run("clear") : usage();
  });

  command("assess", "<task> | status | clear", async (verb, rest, ctx, usage) => {
    if (!verb) return usage();
    if (!rest && (verb === "status" || verb === "clear")) {
      return show((await callTool("harness_assess", { clear: verb === "clear" })).text);
    }
    const { text, isError } = await callTool("harness_assess", { task: `${verb} ${rest}`.trim() });
    return isError ? show(text) : prompt(ctx, text);
  });
}

function isActive() {
  const marker = join(ROOT, "specs/_active.json");
  return existsSync(marker) && readFileSync(marker, "utf8").startsWith('{"v":');
}

async function callHook(ctx, event, fields) {
  const name = event.replace(/(?<=.)[A-Z]/g, "-$&").toLowerCase();
  const payload = { hook_event_name: event, session_id: ctx.sessionManager.getSessionId(), cwd: ctx.cwd, ...fields };
  const child = start(["hook", name, "--templates", VERSION, "--client", "pi"]);
  child.stdin.end(JSON.stringify(payload));
  for await (const line of createInterface({ input: child.stdout })) return JSON.parse(line);
  return await child.ended === 0 ? {} : { systemMessage: `${PROGRAM} hook failed. Run: ${PROGRAM} doctor` };
}

/** One call of an MCP tool, for a command that needs no model. */
async function callTool(name, args) {
  const child = start(["mcp"]);
  const send = (message) => child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  const clientInfo = { name: "pi", version: VERSION };
  send({ id: 1, method: "initialize", params: { protocolVersion: "2025-11-25", capabilities: {}, clientInfo } });
  for await (const line of createInterface({ input: child.stdout })) {
    const { id, result, error } = JSON.parse(line);
    if (id === 1) {
      send({ method: "notifications/initialized" });
      send({ id: 2, method: "tools/call", params: { name, arguments: args } });
    } else if (id === 2) {
      child.stdin.end();
      return { text: error?.message ?? result.content[0].text, isError: Boolean(error ?? result.isError) };
    }
  }
  return { text: `${PROGRAM} mcp did not answer. Run: ${PROGRAM} doctor`, isError: true };
}

function start(args) {
  const child = spawn(PROGRAM, args, { cwd: ROOT, stdio: ["pipe", "pipe", "ignore"] });
  // A program that has died is reported by its exit code.
  child.stdin.on("error", () => {});
  const ended = new Promise((resolve) => child.on("close", resolve).on("error", resolve));
  return Object.assign(child, { ended });
}
