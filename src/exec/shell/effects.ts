// What common programs do to files. This only stops a mistake early: the diff catches what it cannot see.
import { realPath } from "../system/paths.ts";
import { type Argument, pathOf, type ShellCommand } from "./commands.ts";
import type { GitCall, ReadCommand } from "./git_calls.ts";

const READERS = [
  "",
  ..."cd pushd popd pwd true : echo printf cat date ls head tail wc grep test [ set".split(" "),
];
const GIT_READERS = "diff log ls-files rev-parse show status".split(" ");

/** Whether the command is known to change no file. */
export function onlyReads({ program, outputs, git }: ReadCommand): boolean {
  return outputs.length === 0 && (git ? GIT_READERS.includes(git.verb ?? "") : READERS.includes(program));
}

/** The absolute paths that the command plainly writes or removes. */
export function writtenPaths(command: ShellCommand): string[] {
  return [...command.outputs, ...targetsOf(command)].flatMap((target) => pathOf(target, command.cwd) ?? []);
}

/** The paths whose uncommitted changes a git command throws away: none named means any. Undefined if it is harmless. */
export function discardedBy({ verb, args }: GitCall): Argument[] | undefined {
  const has = (flag: RegExp): boolean => args.some(({ value }) => flag.test(value));
  if (verb === "reset") return has(/^--(?:hard|merge|keep)$/) ? [] : undefined;
  if (!["checkout", "clean", "restore"].includes(verb ?? "")) return undefined;
  if (verb === "clean" && has(/^-(?:[a-z]*n|-dry-run)/)) return undefined;
  return args.slice(args.findIndex(({ value }) => value === "--") + 1).filter(({ value }) =>
    !value.startsWith("-")
  );
}

function targetsOf({ program, args }: ShellCommand): Argument[] {
  const operands = args.filter(({ value }) => !value.startsWith("-"));
  const inPlace = ["sed", "perl"].includes(program) &&
    args.some(({ value }) => /^-(?:[a-zA-Z]*i|-in-place)/.test(value));
  if (inPlace || ["mv", "rm", "tee", "touch", "truncate"].includes(program)) return operands;
  return ["cp", "ln", "install"].includes(program) ? operands.slice(-1) : [];
}

const SEARCH_VALUE = /^(?:-[ABCTfgmt]|--(?:glob|type|include|exclude|exclude-dir|context|max-count))$/;

/** The pattern, if this is `rg` or `grep -r` over the whole of `root`. */
export function broadSearch({ program, args, cwd }: ShellCommand, root: string): string | undefined {
  const isRecursive = program === "rg" ||
    /^[ef]?grep$/.test(program) && args.some(({ value }) => /^-(?:[a-z]*r|-recursive)/i.test(value));
  if (!isRecursive) return undefined;
  const [pattern, ...places] = args.filter(({ value }, index) =>
    !value.startsWith("-") && !SEARCH_VALUE.test(args[index - 1]?.value ?? "")
  );
  const paths = places.length > 0 ? places.map((place) => pathOf(place, cwd)) : [cwd];
  return paths.some((path) => path && realPath(path) === root) ? pattern?.value : undefined;
}
