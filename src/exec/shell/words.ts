// The simple commands of a configured command line, as written. `commands.ts` works out what they would do.
import { type Command, parse } from "unbash";

/** The words of each simple command, in the order written, without leading assignments. */
export function commandWords(script: string): string[][] {
  return simpleCommands(script).map(wordsOf).filter((words) => words.length > 0);
}

export function wordsOf({ name, args }: Command): string[] {
  return name ? [name.value, ...args.map((arg) => arg.type === "Word" ? arg.value : arg.text)] : [];
}

export function simpleCommands(script: string): Command[] {
  const within = (node: unknown): Command[] => {
    if (typeof node !== "object" || node === null) return [];
    return "type" in node && node.type === "Command"
      ? [node as Command]
      : Object.values(node).flatMap(within);
  };
  return within(parse(script));
}

export function programName(word: string): string {
  return word.slice(word.lastIndexOf("/") + 1);
}
