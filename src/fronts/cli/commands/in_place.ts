// The commands by which an agent runs a feature in the user's checkout, holding no rule in its own prompt.
import { type Command, Option } from "commander";
import { TRACKS } from "../../../core/stages/tracks.ts";
import { subcommand } from "../../shared/options.ts";
import { repeatable, withTermFlags } from "../term_flags.ts";

const JSON_FLAG = ["--json", "print JSON"] as const;

const actions = () => import("./in_place_actions.ts");

export function addInPlaceCommands(program: Command): void {
  const use = subcommand(
    program,
    "use [id]",
    "make a feature active in this checkout, on its own branch",
    "use --new 'add order cancellation'",
    "use add-order-cancellation",
    "use --new 'fix the date format' --track quick --allow src/dates/ --check 'npm test'",
  )
    .option("--new <request>", "start a feature from this request")
    .option("--id <id>", "the new feature's id; by default it is made from the request")
    .addOption(new Option("--track <track>", "the new feature's stages").choices(Object.keys(TRACKS)))
    .option(...JSON_FLAG);
  withTermFlags(use, "For a quick task, each of which may be repeated:")
    .action(async (id, flags) => (await actions()).runUse(id, flags));

  subcommand(program, "clear", "set the active feature aside; `use` or the loop can finish it", "clear")
    .option("--keep", "leave its changes in the checkout, and stay on its branch")
    .option(...JSON_FLAG)
    .action(async (flags) => (await actions()).runClear(flags));

  subcommand(
    program,
    "next",
    "run the active feature up to its next agent or question, and say what to do",
    "next",
  )
    .option(...JSON_FLAG)
    .action(async (flags) => (await actions()).runNext(flags));

  subcommand(
    program,
    "submit [file]",
    "hand in an agent's reply, from a host with no hooks",
    "submit --task api reply.md",
  )
    .option(
      "--task <id>",
      "the task, or the role before there are tasks; needed if several replies are awaited",
    )
    .option(...JSON_FLAG)
    .action(async (file, flags) => (await actions()).runSubmit(file, flags));

  subcommand(program, "complete", "commit the active feature, once it is checked and reviewed", "complete")
    .option("--commit", "commit a quick task too; otherwise it is only checked")
    .option("--note <text>", "add a remark to a quick task's record, labelled as self-reported", repeatable)
    .option(...JSON_FLAG)
    .action(async (flags) => (await actions()).runComplete(flags));

  // Here for the help alone: src/main.ts serves an event without loading this parser.
  subcommand(
    program,
    "hook <event>",
    "serve one Claude Code hook event, or git's pre-commit; the lines that `init` writes call this",
    "hook pre-tool-use < payload.json",
  );
}
