import { HarnessError, messageOf } from "../../../core/error.ts";
import { checksOf } from "../../../core/facts.ts";
import { MAX_REQUEST_LENGTH } from "../../../core/limits.ts";
import { TRACKS } from "../../../core/stages/tracks.ts";
import { isWorkList, openHarness } from "../../../engine/harness/harness.ts";
import type { StartOptions } from "../../../engine/start.ts";
import { notice, print, printJson, report, warn } from "../../../exec/system/output.ts";
import { wholeNumber } from "../../shared/options.ts";
import {
  describePruning,
  featureTable,
  NO_CHECKS,
  NO_FEATURES,
  paragraphs,
  PAUSED,
} from "../../shared/status_text.ts";
import type { Command, Json } from "../command.ts";
import { tellImported } from "../imported_text.ts";
import { readInput } from "../input.ts";
import { quickTermsOf, type TermFlags, withTermFlags } from "../term_flags.ts";

const NONE_QUEUED = "The queue is empty, but specs/ holds features. See: agent-harness status";

export function addCommands(program: Command): void {
  const queue = program.command("queue")
    .description("add, list, reorder and pause features")
    .example('queue add "add order cancellation"');

  const adding = queue.command("add [request...]")
    .description("queue a feature request")
    .example('queue add "add order cancellation" --auto-approve')
    .example("queue add --file request.md --id cancellation")
    .example('queue add "fix the date format" --track quick --allow src/dates/ --check "npm test"')
    .option("--id <id>", "name the feature, its folder and its branch")
    .option("--branch <name>", "commit to this branch, not feature/<id>; one that exists is carried on")
    .option("--commit-per-task", "commit each task as it passes review")
    .option(
      "--file <path>",
      "read the request from a file, or from stdin with -; another tool's list gives one for each item",
    )
    .option(
      "--issue <number>",
      "take the request from a GitHub issue, through gh",
      (text) => wholeNumber(text.replace(/^#/, "")),
    )
    .option("--auto-approve", "approve the plan without a person, on the record")
    .choice("--track <track>", "the stages to run", Object.keys(TRACKS))
    .option("--base <ref>", "start from this branch, tag or commit, not the current one")
    .exclusive("--after <id>", "start from another feature's result", "base")
    .option("--red-base", "go ahead on a base whose checks fail; only those tests may still fail")
    .json("print the feature's status as JSON");
  withTermFlags(adding, "For a quick task, each of which may be repeated:").action(add);

  queue.command("list")
    .description("show the queue in order")
    .example("queue list").json().action(
      list,
    );

  queue.command("move")
    .description("give a feature another place among the open ones")
    .example("queue move add-order-cancellation 1")
    .argument("<id>")
    .argument("[position]", "counted from 1", wholeNumber, 1)
    .action(async (id: string, position: number) => {
      const harness = await openHarness();
      await harness.look(id);
      await harness.moveInQueue(id, position);
      await list({});
    });

  queue.command("pause")
    .description("let running steps finish, and start no more")
    .example("queue pause").action(
      async () => {
        await (await openHarness()).pauseQueue(true);
        print(PAUSED);
      },
    );

  queue.command("prune")
    .description("free what closed features hold, and take them off the queue")
    .example("queue prune")
    .action(async () => print(describePruning(await (await openHarness()).prune())));

  queue.command("resume")
    .description("end a pause")
    .example("queue resume").action(async () => {
      await (await openHarness()).pauseQueue(false);
      print("The queue is no longer paused");
    });
}

async function add(
  words: string[],
  options: StartOptions & TermFlags & Json & { file?: string },
): Promise<void> {
  const harness = await openHarness();
  const quick = quickTermsOf(options);
  if (options.file !== undefined && await isWorkList(options.file)) {
    if (words.length === 0 && (options.id ?? options.branch ?? options.issue) === undefined) {
      const imported = await harness.queueWorkList(options.file, { ...options, quick });
      return options.json ? printJson({ imported }) : imported.forEach(tellImported);
    }
    notice("note: The file is one request. For a feature per item, give no --id, --branch, --issue or words");
  }
  const request = paragraphs([
    options.issue !== undefined &&
    await (await import("../../../exec/git/github.ts")).readIssue(harness.root, options.issue),
    words.join(" "),
    options.file !== undefined && await readRequest(options.file),
  ]);
  const feature = await harness.add(request, { ...options, quick });
  const { id } = feature;
  if (checksOf(feature.facts()).length === 0) warn(NO_CHECKS);
  const status = await harness.readStatus(id);
  report(options, status, () => `Queued ${id}`);
  if (!options.json) notice(`Next: ${status.next}`);
}

async function readRequest(path: string): Promise<string> {
  try {
    // CRLF counts as one character.
    return await readInput(path, 2 * MAX_REQUEST_LENGTH);
  } catch (cause) {
    throw new HarnessError("usage", `Cannot read ${path}: ${messageOf(cause)}`, {
      hint: "Check the path after --file",
    });
  }
}

async function list(options: Json): Promise<void> {
  const harness = await openHarness();
  const { paused = false, features: entries } = await harness.readQueue();
  const { features, errors } = await harness.readStatuses(entries.map(({ id }) => id));
  const hasOthers = entries.length === 0 && (await harness.featureIds()).length > 0;
  report(options, { paused, features, errors }, () =>
    paragraphs([
      entries.length > 0 ? featureTable(features) : hasOthers ? NONE_QUEUED : NO_FEATURES,
      ...errors.map(({ id, message }) => `${id}: ${message}`),
      paused && PAUSED,
    ]));
  if (errors.length > 0) Deno.exitCode = 2;
}
