// docs/reference/commands.md, from the commands' own help.
import type { Argument, Option } from "commander";
import { markdownTable } from "../../src/core/text.ts";
import type { Command } from "../../src/fronts/cli/command.ts";
import type { Fronts } from "../../src/fronts/cli/fronts.ts";
import { sectionsOf, subcommandsOf } from "../../src/fronts/cli/overview.ts";
import { buildProgram } from "../../src/fronts/cli/program.ts";
import { blocks, code, NOTICE, prose } from "./markdown.ts";

const INTRODUCTION = `# Commands

${NOTICE}

Every command works from any subfolder of the project. Results go to stdout, and progress and notices to stderr.

| Exit code | Meaning |
| --- | --- |
| 0 | Success |
| 1 | A refusal or a finding |
| 2 | Bad usage, or the work could not be tried |
| 3 | From \`compat\` alone: the requirement is not met |

\`hook\` answers in its client's terms instead.`;

export async function commandsPage(): Promise<string> {
  const sections = sectionsOf(await buildProgram({} as Fronts));
  const link = (command: Command): string => `[${code(command.name())}](#${command.name()})`;
  return blocks([
    INTRODUCTION,
    markdownTable(
      ["Section", "Commands"],
      sections.map(({ title, commands }) => [title, commands.map(link).join(", ")]),
    ),
    ...sections.flatMap(({ title, commands }) => [`## ${title}`, ...commands.flatMap((it) => entry(it))]),
  ]);
}

function entry(command: Command, parents: string[] = []): string[] {
  const path = [...parents, command.name()];
  const inputs = [...command.registeredArguments.filter((it) => it.description), ...command.options];
  const { examples } = command;
  return [
    `${"#".repeat(path.length + 2)} ${path.join(" ")}`,
    `${code(`agent-harness ${path.join(" ")} ${command.usage()}`)}`,
    `${prose(command.description())}.`,
    markdownTable(["Argument or option", "Meaning"], inputs.map((input) => rowOf(command, input))),
    examples.length > 0 ? ["```sh", ...examples, "```"].join("\n") : "",
    ...subcommandsOf(command).flatMap((inner) => entry(inner, path)),
  ];
}

function rowOf(command: Command, input: Argument | Option): string[] {
  const help = command.createHelp();
  return "flags" in input
    ? [code(input.flags), prose(help.optionDescription(input))]
    : [code(input.name()), prose(help.argumentDescription(input))];
}
