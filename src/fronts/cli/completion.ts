// What may come next on a half-typed command line, read from the commands themselves.
import type { Argument, Option } from "commander";
import type { Command } from "./command.ts";
import { subcommandsOf } from "./overview.ts";

export interface Candidate {
  word: string;
  description?: string;
}

/** `typed` ends with the word under the cursor. With no candidate, a shell offers files. */
export async function candidatesFor(
  program: Command,
  typed: string[],
  featureIds: () => Promise<string[]>,
): Promise<Candidate[]> {
  const last = typed.at(-1) ?? "";
  // Bash passes `--track=q` as three words, and zsh and fish as one.
  const before = typed.slice(0, -1).filter((word) => word !== "=");
  const [, flag, value = ""] = last.match(/^(--[\w-]+)=(.*)/) ?? [];
  if (flag) {
    const values = await candidatesFor(program, [...before, flag, value], featureIds);
    return values.map(({ word }) => ({ word: `${flag}=${word}` }));
  }
  const current = last === "=" ? "" : last;
  const { command, position, awaited } = placeAfter(program, before);
  const valuesOf = async (slot: Argument | Option | undefined): Promise<Candidate[]> => {
    const isFeature = slot && /^(?:id|after|feature)$/.test(slot.name()) && !isNewName(slot);
    return (isFeature ? await featureIds() : slot?.argChoices ?? []).map((word) => ({ word }));
  };
  const candidates = awaited ? await valuesOf(awaited) : current.startsWith("-") ? flagsOf(command) : [
    ...position === 0 ? namesOf(command) : [],
    ...await valuesOf(command.registeredArguments[position]),
  ];
  return candidates.filter(({ word }) => word.startsWith(current));
}

interface Place {
  command: Command;
  /** How many of its arguments have been typed. */
  position: number;
  /** The option whose value comes next. */
  awaited?: Option;
}

function placeAfter(program: Command, words: string[]): Place {
  return words.reduce<Place>(({ command, position, awaited }, word) => {
    if (awaited) return { command, position };
    if (word.startsWith("-")) {
      const option = command.options.find(({ long, short }) => word === long || word === short);
      return { command, position, awaited: option?.required ? option : undefined };
    }
    const inner = position === 0 && subcommandsOf(command).find((each) => each.name() === word);
    return inner ? { command: inner, position } : { command, position: position + 1 };
  }, { command: program, position: 0 });
}

/** `--id` names a feature that does not exist yet. */
function isNewName(slot: Argument | Option): boolean {
  return "long" in slot && slot.long === "--id";
}

function namesOf(command: Command): Candidate[] {
  return subcommandsOf(command).map((each) => ({ word: each.name(), description: each.description() }));
}

function flagsOf(command: Command): Candidate[] {
  return command.createHelp().visibleOptions(command)
    .flatMap(({ long, description }) => long ? [{ word: long, description }] : []);
}
