import type { Command } from "commander";
import { subcommand } from "../../shared/options.ts";
import type { Fronts } from "../fronts.ts";

export function addMcpCommand(program: Command, fronts: Fronts): void {
  subcommand(program, "mcp", "serve the pipeline as MCP tools, over stdio; `init` registers this", "mcp")
    .action(fronts.serveMcp);
}
