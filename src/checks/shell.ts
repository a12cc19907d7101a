// What the checks need to know of a shell command line.
import { type Command, parse } from "unbash";

/** The words of each simple command, in the order written, without leading assignments. */
export function commandWords(script: string): string[][] {
  return simpleCommands(parse(script)).map(wordsOf).filter((words) => words.length > 0);
}

export function wordsOf({ name, args }: Command): string[] {
  return name ? [name.value, ...args.map((arg) => arg.type === "Word" ? arg.value : arg.text)] : [];
}

function simpleCommands(node: unknown): Command[] {
  if (typeof node !== "object" || node === null) return [];
  if ("type" in node && node.type === "Command") return [node as Command];
  return Object.values(node).flatMap(simpleCommands);
}

export function programName(word: string): string {
  return word.slice(word.lastIndexOf("/") + 1);
}
