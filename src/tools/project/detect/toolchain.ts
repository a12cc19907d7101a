// What each toolchain's detector is given, and what it answers.
import type { ProjectFiles } from "./files.ts";

export interface Command {
  command: string;
  /** The file that names the command, or that it was inferred from. */
  source: string;
  /** Whether it runs a script or task that the project has named for this purpose. */
  isScript?: boolean;
  /** The shell lines of a Make target that depends on no other, for finding the programs that it needs. */
  recipe?: string;
}

export type Checks = Record<string, Command | undefined>;

export interface Found {
  checks: Checks;
  /** Installs the dependencies in a fresh checkout. */
  setup?: Command;
}

/** The command of this form that the project's CI runs, if there is exactly one. */
export type InCi = (pattern: RegExp) => Command | undefined;

export type Toolchain = (files: ProjectFiles, inCi: InCi) => Found | undefined;

/** The usual command, if there is a file that speaks for it. */
export function inferred(command: string, source: string | undefined): Command | undefined {
  return source === undefined ? undefined : { command, source };
}
