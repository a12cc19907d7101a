// Reads and edits a runner's arguments, leaving the user's own spelling of each one that stays.
import { join, relative } from "node:path";
import picomatch from "picomatch";
import { shellWord } from "../../core/text.ts";
import { isWithin } from "../system/paths.ts";
import type { Tree } from "./tree.ts";

export interface Arg {
  /** As written, and with its quotes taken off. */
  text: string;
  value: string;
}

export const texts = (args: Arg[]): string[] => args.map(({ text }) => text);

export const literal = (value: string): Arg => ({ text: shellWord(value), value });

/** `names` is a list with spaces between. */
function isOption(names: string, { value }: Arg): boolean {
  return names.split(" ").includes(value.replace(/=.*/s, ""));
}

/** The values of an option that takes one, written as `name value` or `name=value`. */
export function valuesOf(args: Arg[], names: string): string[] {
  return args.flatMap((arg, index) =>
    isOption(names, arg) ? /=(.*)/s.exec(arg.value)?.[1] ?? args[index + 1]?.value ?? [] : []
  );
}

export function hasOption(args: Arg[], names: string): boolean {
  return args.some((arg) => isOption(names, arg));
}

/** Without the options that take a value, and the flags that take none. */
export function without(args: Arg[], options: string, flags = ""): Arg[] {
  return args.filter((arg, index) =>
    !(arg.value && isOption(`${options} ${flags}`, arg)) && !isValue(args, index, options)
  );
}

function isValue(args: Arg[], index: number, options: string): boolean {
  const previous = args[index - 1]?.value;
  return !!previous && options.split(" ").includes(previous);
}

/** Parts the words that say what to run from the options. `valued` lists the options that take a value. */
export function splitSelectors(args: Arg[], valued: string): { selectors: Arg[]; options: Arg[] } {
  const isSelector = ({ value }: Arg, index: number): boolean =>
    !/^-|^(?:\d+m?s?|true|false)$/.test(value) && !isValue(args, index, valued);
  return { selectors: args.filter(isSelector), options: args.filter((arg, at) => !isSelector(arg, at)) };
}

/** The options, with the planner's filter by name in place of the check's. The first name is the one written. */
export function withFilter(options: Arg[], planned: string[], names: string): Arg[] {
  const filter = valuesOf(planned.map(literal), names).findLast((value) => !value.startsWith("-"));
  if (filter === undefined) return options;
  return [...without(options, names), literal(names.replace(/ .*/, "")), literal(filter)];
}

/** The files that the check's own paths and patterns take in. With none, it takes in all. */
export function covered(files: string[], selectors: Arg[], cwd: string): string[] {
  return files.filter((file) =>
    selectors.length === 0 || selectors.some(({ value }) => {
      const pattern = join(cwd, value.replace(/::.*|\/?\.\.\.$/, "")).replace(/\/$/, "");
      return /[$`]/.test(value) || isWithin(file, pattern) || picomatch([pattern, `${pattern}/**`])(file);
    })
  );
}

/** As `covered`, for a runner whose selectors also match any part of a path. */
export function matched(files: string[], selectors: Arg[], cwd: string): string[] {
  return files.filter((file) =>
    covered([file], selectors, cwd).length > 0 || selectors.some(({ value }) => file.includes(value))
  );
}

/** As a word for a command in `cwd`, which no runner can take for an option. */
export function pathWord(cwd: string, file: string): string {
  return shellWord(`./${relative(join("/", cwd), join("/", file))}`);
}

export const JAVASCRIPT = /\.[cm]?[jt]sx?$/;

/** Leaves out the files that import another runner, since a check may have several for one language. */
export function writtenFor(module: string, files: string[], tree: Tree): string[] {
  const runners = /(?:from|require\()\s*["'](node:test|vitest|@jest\/globals|@playwright\/test|mocha)["']/;
  return files.filter((file) => (runners.exec(tree.read(file) ?? "")?.[1] ?? module) === module);
}
