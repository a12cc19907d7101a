import type { Command } from "commander";
import { subcommand } from "../options.ts";

export function addMcpCommand(program: Command): void {
  subcommand(program, "mcp", "serve the pipeline as MCP tools, over stdio; `init` registers this", "mcp")
    .action(async () => await (await import("../../mcp/server.ts")).serve());
}
