import { Command, CommanderError } from "commander";
import { HarnessError } from "../core/error.ts";
import { VERSION } from "../system/self.ts";
import { addDoctorCommands } from "./commands/doctor.ts";
import { addGraphCommands } from "./commands/graph.ts";
import { addInstallCommands } from "./commands/install.ts";
import { addRulesCommands } from "./commands/rules.ts";
import { notice } from "./output.ts";

/** Each adds its commands. An action sets `Deno.exitCode` for a finding, and throws for an error. */
const COMMAND_GROUPS: ((program: Command) => void)[] = [
  addInstallCommands,
  addDoctorCommands,
  addGraphCommands,
  addRulesCommands,
];

/** Runs one command line and returns its exit code. */
export async function runCli(args: string[]): Promise<number> {
  const program = new Command("agent-harness")
    .description("Takes a feature request in a git repository to a reviewed, tested commit.")
    .version(VERSION)
    .showHelpAfterError("Add --help to see the usage")
    .exitOverride();
  for (const addCommands of COMMAND_GROUPS) addCommands(program);
  try {
    await program.parseAsync(args, { from: "user" });
    return Deno.exitCode;
  } catch (error) {
    return reportError(error);
  }
}

function reportError(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
  if (!(error instanceof HarnessError)) {
    notice(`error: ${error instanceof Error ? error.stack : error}`);
    return 2;
  }
  notice(`${error.kind === "refusal" ? "refused" : "error"}: ${error.message}`);
  if (error.hint) notice(`hint: ${error.hint}`);
  return error.kind === "refusal" ? 1 : 2;
}
