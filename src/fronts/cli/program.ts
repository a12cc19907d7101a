import { CommanderError } from "commander";
import { explained } from "../../exec/system/failure.ts";
import { notice } from "../../exec/system/output.ts";
import { VERSION } from "../../exec/system/self.ts";
import { Command } from "./command.ts";
import type { Fronts } from "./fronts.ts";
import { overview } from "./overview.ts";
import { isInteractive } from "./terminal.ts";

/** Adds commands. An action sets `Deno.exitCode` for a finding, and throws for an error. */
type Group = { addCommands(program: Command, fronts: Fronts): void };

/** By the commands that each adds. A command loads only its own group. */
const COMMAND_GROUPS: Record<string, () => Promise<Group>> = {
  "tui interview": () => import("./commands/tui.ts"),
  "queue": () => import("./commands/queue.ts"),
  "loop": () => import("./commands/loop.ts"),
  "status validate": () => import("./commands/status.ts"),
  "metrics": () => import("./commands/metrics.ts"),
  "approve reject confirm answer revise requeue abandon": () => import("./commands/decisions.ts"),
  "use clear next submit complete mcp hook": () => import("./commands/in_place.ts"),
  "amend": () => import("./commands/amend.ts"),
  "land": () => import("./commands/land.ts"),
  "report": () => import("./commands/report.ts"),
  "verify": () => import("./commands/verify.ts"),
  "version": () => import("./commands/version.ts"),
  "detect init uninstall": () => import("./commands/install.ts"),
  "import": () => import("./commands/import.ts"),
  "doctor compat": () => import("./commands/doctor.ts"),
  "trace": () => import("./commands/trace.ts"),
  "regress": () => import("./commands/regress.ts"),
  "skills": () => import("./commands/skills.ts"),
  "demo": () => import("./commands/demo.ts"),
  "graph": () => import("./commands/graph.ts"),
  "check score": () => import("./commands/rules.ts"),
  "completions": () => import("./commands/completions.ts"),
};

/** With the group of the `wanted` command, or else with every group. */
export async function buildProgram(fronts: Fronts, wanted = ""): Promise<Command> {
  const program = new Command("agent-harness")
    .description("Takes a feature request in a git repository to a reviewed, tested commit.")
    .version(VERSION)
    .showHelpAfterError("Add --help to see the usage")
    .exitOverride();
  const groups = Object.entries(COMMAND_GROUPS);
  const named = groups.filter(([names]) => names.split(" ").includes(wanted));
  for (const [, load] of named.length > 0 ? named : groups) (await load()).addCommands(program, fronts);
  // Set last, or the commands would inherit it.
  return program.configureHelp({ formatHelp: () => overview(program) });
}

/** Runs one command line and returns its exit code. */
export async function runCli(given: string[], fronts: Fronts): Promise<number> {
  const args = withDefaultCommand(given);
  const program = await buildProgram(fronts, args[0]);
  try {
    await program.parseAsync(args, { from: "user" });
    return Deno.exitCode;
  } catch (error) {
    return reportError(error);
  }
}

/** As commander's default, `queue list` would also be given each misspelt subcommand, and suggest nothing. */
function withDefaultCommand(args: string[]): string[] {
  const [command, ...rest] = args;
  if (command === undefined && isInteractive()) return ["tui"];
  return command === "queue" && rest.every((word) => word === "--json") ? [command, "list", ...rest] : args;
}

function reportError(thrown: unknown): number {
  if (thrown instanceof CommanderError) return thrown.exitCode === 0 ? 0 : 2;
  const error = explained(thrown);
  if (!error) {
    notice(`error: ${thrown instanceof Error ? thrown.stack : thrown}`);
    return 2;
  }
  notice(`${error.kind === "refusal" ? "refused" : "error"}: ${error.message}`);
  if (error.hint) notice(`hint: ${error.hint}`);
  return error.kind === "refusal" ? 1 : 2;
}
