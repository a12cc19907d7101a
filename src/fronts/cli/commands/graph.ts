import type { Command } from "commander";
import { wholeNumber, wholeNumberOrZero } from "../../shared/options.ts";

const actions = () => import("./graph_actions.ts");

export function addGraphCommands(program: Command): void {
  const graph = program.command("graph").description("search the code graph, which keeps itself up to date")
    .addHelpText("after", '\nExample:\n  agent-harness graph query "renew a loan"');
  const reporting = (usage: string, description: string, example: string): Command =>
    graph.command(usage).description(description).option("--json", "print JSON")
      .addHelpText("after", `\nExample:\n  agent-harness graph ${example}`);
  const budgeted: typeof reporting = (...args) =>
    reporting(...args).option(
      "--budget <tokens>",
      "the most tokens to print (default: 2000)",
      wholeNumber,
    );

  reporting("index", "bring the index up to date and say what it holds", "index")
    .action(async (options) => await (await actions()).index(options));
  budgeted(
    "query <words...>",
    "find the definitions that match some words",
    'query "renew a loan" --budget 800',
  )
    .action(async (words, options) => await (await actions()).query(words, options));
  budgeted(
    "impact <paths...>",
    "list what depends on files, folders or globs",
    "impact src/loans.ts --depth 2",
  )
    .option("--depth <imports>", "how far to follow (default: dependency_depth, or 1)", wholeNumberOrZero)
    .action(async (paths, options) => await (await actions()).impact(paths, options));
  budgeted("map", "outline the most used files and definitions", "map --budget 1000")
    .action(async (options) => await (await actions()).map(options));
}
