// The transport: the tools, served over stdio by the official SDK.
import {
  type CallToolResult,
  McpServer,
  type ServerContext,
  type ToolAnnotations,
} from "@modelcontextprotocol/server";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { HarnessError, messageOf } from "../../core/error.ts";
import { notice } from "../../exec/system/output.ts";
import { VERSION } from "../../exec/system/self.ts";
import { interruption } from "../../exec/system/signals.ts";
import { hostOf } from "./host.ts";
import type { Effect, Tool } from "./tool.ts";
import { ASSESSMENT_TOOLS } from "./tools/assessment.ts";
import { LANDING_TOOLS } from "./tools/landing.ts";
import { MAP_TOOLS } from "./tools/map.ts";
import { PIPELINE_TOOLS } from "./tools/pipeline.ts";
import { QUICK_TOOLS } from "./tools/quick.ts";
import { STATUS_TOOLS } from "./tools/status.ts";
import { STEERING_TOOLS } from "./tools/steering.ts";
import { TICKET_TOOLS } from "./tools/ticket.ts";

export const TOOLS = [
  ...PIPELINE_TOOLS,
  ...TICKET_TOOLS,
  ...QUICK_TOOLS,
  ...STATUS_TOOLS,
  ...STEERING_TOOLS,
  ...LANDING_TOOLS,
  ...ASSESSMENT_TOOLS,
  ...MAP_TOOLS,
];

const INSTRUCTIONS =
  "agent-harness takes a request to a checked, reviewed commit. Use it when the user asks " +
  "for it. harness_next starts or resumes a feature, harness_architect a ticket that needs a design and a " +
  "security review, and harness_create a small task. Every reply says what to do and which tool to call next.";

const ANNOTATIONS: Record<Effect, ToolAnnotations> = {
  reads: { readOnlyHint: true, openWorldHint: false },
  replaces: { readOnlyHint: false, destructiveHint: true, openWorldHint: false },
  runs: { readOnlyHint: false, destructiveHint: true, openWorldHint: true },
};

/** Returns once the client has gone, or a signal has come, and what was running has stopped. */
export async function serve(): Promise<void> {
  const server = new McpServer({ name: "agent-harness", version: VERSION }, { instructions: INSTRUCTIONS });
  // A model may send several calls at once, and each has to see what the one before it did.
  let queue = Promise.resolve<CallToolResult>({ content: [] });
  for (const tool of TOOLS) {
    const { name, description, input: inputSchema, output: outputSchema, effect } = tool;
    server.registerTool(
      name,
      { description, inputSchema, outputSchema, annotations: ANNOTATIONS[effect] },
      (input, request) => {
        const answer = (): Promise<CallToolResult> => call(server, tool, input, request);
        return effect === "reads" ? answer() : queue = queue.then(answer);
      },
    );
  }
  const closed = new Promise<void>((resolve) => server.server.onclose = resolve);
  using stop = interruption();
  stop.signal.addEventListener("abort", () => server.close());
  await server.connect(new StdioServerTransport());
  await closed;
  await queue;
  Deno.exitCode = stop.exitCode ?? 0;
}

async function call(
  server: McpServer,
  tool: Tool,
  input: Record<string, unknown>,
  request: ServerContext,
): Promise<CallToolResult> {
  using host = hostOf(server.server, request);
  try {
    host.signal.throwIfAborted();
    const result = await tool.call(input, host);
    return { content: [{ type: "text", text: result.text }], structuredContent: result };
  } catch (error) {
    const isExpected = error instanceof HarnessError;
    if (!isExpected && !host.signal.aborted) notice(`error: ${error instanceof Error ? error.stack : error}`);
    const label = isExpected && error.kind === "refusal" ? "refused" : "error";
    const hint = isExpected && error.toolHint ? `\nhint: ${error.toolHint}` : "";
    return { content: [{ type: "text", text: `${label}: ${messageOf(error)}${hint}` }], isError: true };
  }
}
