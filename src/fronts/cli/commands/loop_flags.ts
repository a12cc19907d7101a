// The flags of `loop` that choose its agents and its audit trail.
import { InvalidArgumentError } from "commander";
import { AUDIT_LEVELS, LONGEST_TIMEOUT } from "../../../core/config.ts";
import { TRACKS } from "../../../core/stages/tracks.ts";
import { wholeNumber } from "../../shared/options.ts";
import type { Command } from "../command.ts";

export function addRunFlags(command: Command): Command {
  command.choice("--until <stage>", "leave each feature once this stage is complete", TRACKS.strict);
  return addCastFlags(command)
    .option(
      "--max-review-attempts <n>",
      "park a task after this many failed attempts, on the record",
      wholeNumber,
    )
    .option("--timeout <seconds>", "the time that one agent call may take", seconds)
    .optionsGroup("Audit:")
    .option("--log-dir <folder>", "where the run's log goes (default: $LOG_DIR, or the git directory)", name)
    .option("--audit-level <level>", `how much of prompts and output is kept: ${AUDIT_LEVELS.join(", ")}`)
    .option("--commit-log", "commit the run's log with each feature");
}

export function addCastFlags(command: Command): Command {
  return command
    .optionsGroup("Agents:")
    .option("--developer <provider>", "the provider that writes the code", name)
    .option("--reviewer <provider>", "the provider that reviews it", name)
    .option("--developer-model <model>", "the developer's model, over the plan's and the config's", name)
    .option("--reviewer-model <model>", "the reviewer's model, over the plan's and the config's", name);
}

function name(text: string): string {
  if (/^[^-\s]/.test(text.trim())) return text.trim();
  throw new InvalidArgumentError("Expected a name.");
}

function seconds(text: string): number {
  const value = Number(text);
  if (value > 0 && value <= LONGEST_TIMEOUT) return value;
  throw new InvalidArgumentError(`Expected a number of seconds above 0 and up to ${LONGEST_TIMEOUT}.`);
}
