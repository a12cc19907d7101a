import { Command, CommanderError } from "commander";
import { explained } from "../../exec/system/failure.ts";
import { notice } from "../../exec/system/output.ts";
import { VERSION } from "../../exec/system/self.ts";
import type { Fronts } from "./fronts.ts";
import { overview } from "./overview.ts";
import { isInteractive } from "./terminal.ts";

/** Adds commands. An action sets `Deno.exitCode` for a finding, and throws for an error. */
type Group = (program: Command, fronts: Fronts) => void;

/** By the commands that each adds. A command loads only its own group. */
const COMMAND_GROUPS: Record<string, () => Promise<Group>> = {
  "tui interview": async () => (await import("./commands/tui.ts")).addTuiCommands,
  "queue": async () => (await import("./commands/queue.ts")).addQueueCommands,
  "loop": async () => (await import("./commands/loop.ts")).addLoopCommand,
  "status validate": async () => (await import("./commands/status.ts")).addStatusCommands,
  "metrics": async () => (await import("./commands/metrics.ts")).addMetricsCommand,
  "approve reject confirm answer revise requeue abandon": async () =>
    (await import("./commands/decisions.ts")).addDecisionCommands,
  "use clear next submit complete hook": async () =>
    (await import("./commands/in_place.ts")).addInPlaceCommands,
  "mcp": async () => (await import("./commands/mcp.ts")).addMcpCommand,
  "amend": async () => (await import("./commands/amend.ts")).addAmendCommand,
  "land": async () => (await import("./commands/land.ts")).addLandCommand,
  "report": async () => (await import("./commands/report.ts")).addReportCommand,
  "verify": async () => (await import("./commands/verify.ts")).addVerifyCommand,
  "version": async () => (await import("./commands/version.ts")).addVersionCommands,
  "detect init uninstall": async () => (await import("./commands/install.ts")).addInstallCommands,
  "import": async () => (await import("./commands/import.ts")).addImportCommand,
  "doctor compat": async () => (await import("./commands/doctor.ts")).addDoctorCommands,
  "trace": async () => (await import("./commands/trace.ts")).addTraceCommands,
  "regress": async () => (await import("./commands/regress.ts")).addRegressCommands,
  "skills": async () => (await import("./commands/skills.ts")).addSkillsCommands,
  "demo": async () => (await import("./commands/demo.ts")).addDemoCommand,
  "graph": async () => (await import("./commands/graph.ts")).addGraphCommands,
  "check score": async () => (await import("./commands/rules.ts")).addRulesCommands,
  "completions": async () => (await import("./commands/completions.ts")).addCompletionCommands,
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
  for (const [, load] of named.length > 0 ? named : groups) (await load())(program, fronts);
  // Set last, or the commands would inherit it.
  return program.configureHelp({ formatHelp: overview });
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
