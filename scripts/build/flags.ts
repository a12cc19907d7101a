// The command lines of the tasks that build something.
import { Command, Option } from "commander";
import { homedir } from "node:os";
import { resolve } from "node:path";
import { TARGETS } from "./compiled.ts";

export function parseFlags<Flags extends object>(task: string, ...options: Option[]): Flags {
  return options.reduce((command, option) => command.addOption(option), new Command(`deno task ${task}`))
    .exitOverride(({ exitCode }) => Deno.exit(exitCode === 0 ? 0 : 2))
    .parse(Deno.args, { from: "user" })
    .opts() as Flags;
}

export function targetOption(description: string): Option {
  return new Option("--target <target>", description).choices(TARGETS);
}

/** A task runs at the project's root; INIT_CWD is where the user typed it. */
export function typedFolder(path: string): string {
  return resolve(Deno.env.get("INIT_CWD") ?? "", path.replace(/^~(?=\/|$)/, () => homedir()));
}
