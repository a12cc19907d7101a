// The first page of help: the few commands that a newcomer needs, then the names of the rest.
import { table } from "../../exec/system/output.ts";
import type { Command } from "./command.ts";

/** In the order of the help and the manual. A command with a summary gets a line of its own. */
const SECTIONS: Record<string, Record<string, string> | string[]> = {
  "An ordinary day": {
    queue: "add a feature request, or see and reorder the queue",
    loop: "work through the queue",
    report: "see what needs you, and what is finished",
    land: "bring finished features onto your branch",
  },
  "When a feature waits for you": {
    status: "see where it stands, its evidence and its change",
    approve: "sign its plan, checks and budget",
    answer: "answer its question",
    revise: "ask for a change, at any stage",
  },
  "Start here": ["demo", "tui", "interview", "init"],
  "Steer": ["validate", "reject", "amend", "confirm", "requeue", "abandon", "version"],
  "Look back": ["verify", "metrics", "trace", "regress"],
  "Read the code": ["graph", "check", "score"],
  "Set up": ["detect", "doctor", "uninstall", "import", "skills", "compat", "completions"],
  "For agents": ["use", "clear", "next", "submit", "complete", "hook", "mcp"],
};

export interface Section {
  title: string;
  commands: Command[];
}

/** Every visible command, once. */
export function sectionsOf(program: Command): Section[] {
  const unplaced = new Set(subcommandsOf(program));
  const take = (name: string): Command[] =>
    [...unplaced].filter((command) => command.name() === name && unplaced.delete(command));
  const sections = Object.entries(SECTIONS).map(([title, entries]) => ({
    title,
    commands: (Array.isArray(entries) ? entries : Object.keys(entries)).flatMap(take),
  }));
  return [...sections, { title: "Other", commands: [...unplaced] }].filter(({ commands }) => commands.length);
}

export function subcommandsOf(command: Command): Command[] {
  return command.createHelp().visibleCommands(command).filter((each) => each.name() !== "help") as Command[];
}

export function overview(program: Command): string {
  const explained = Object.entries(SECTIONS).filter(([, entries]) => !Array.isArray(entries));
  const others = sectionsOf(program).filter(({ title }) => !explained.some(([shown]) => shown === title))
    .map(({ title, commands }) => [title, commands.map((command) => command.name()).join(", ")]);
  return `${
    [
      "Usage: agent-harness <command> [options]",
      program.description(),
      '  agent-harness queue add "add order cancellation" --auto-approve\n  agent-harness loop --max-cost 10',
      ...explained.map(([title, entries]) => `${title}:\n${table(Object.entries(entries), "  ")}`),
      `More commands:\n${table(others, "  ")}`,
      "Add --help to a command for its options. --version prints the version.",
    ].join("\n\n")
  }\n`;
}
