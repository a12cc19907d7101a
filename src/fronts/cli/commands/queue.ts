import { type Command, Option } from "commander";
import { HarnessError, messageOf } from "../../../core/error.ts";
import { checksOf } from "../../../core/facts.ts";
import { MAX_REQUEST_LENGTH } from "../../../core/limits.ts";
import { TRACKS } from "../../../core/stages/tracks.ts";
import { isWorkList, openHarness } from "../../../engine/harness/harness.ts";
import type { StartOptions } from "../../../engine/start.ts";
import { readIssue } from "../../../exec/git/github.ts";
import { notice, print, printJson, report } from "../../../exec/system/output.ts";
import { subcommand, wholeNumber } from "../../shared/options.ts";
import { describePruning, featureTable, NO_FEATURES, paragraphs, PAUSED } from "../../shared/status_text.ts";
import { tellImported } from "../imported_text.ts";
import { readInput } from "../input.ts";
import { quickTermsOf, type TermFlags, withTermFlags } from "../term_flags.ts";

interface Json {
  json?: boolean;
}

const NONE_QUEUED = "The queue is empty, but specs/ holds features. See: agent-harness status";

export function addQueueCommands(program: Command): void {
  const queue = subcommand(
    program,
    "queue",
    "add, list, reorder and pause features",
    'queue add "add order cancellation"',
  );

  const adding = subcommand(
    queue,
    "add [request...]",
    "queue a feature request",
    'queue add "add order cancellation" --auto-approve',
    "queue add --file request.md --id cancellation",
    'queue add "fix the date format" --track quick --allow src/dates/ --check "npm test"',
  )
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
    .addOption(new Option("--track <track>", "the stages to run").choices(Object.keys(TRACKS)))
    .option("--base <ref>", "start from this branch, tag or commit, not the current one")
    .addOption(new Option("--after <id>", "start from another feature's result").conflicts("base"))
    .option("--red-base", "go ahead though the checks fail on the base; they must pass in the end")
    .option("--json", "print the feature's status as JSON");
  withTermFlags(adding, "For a quick task, each of which may be repeated:").action(add);

  subcommand(queue, "list", "show the queue in order", "queue list").option("--json", "print JSON").action(
    list,
  );

  subcommand(
    queue,
    "move",
    "give a feature another place among the open ones",
    "queue move add-order-cancellation 1",
  )
    .argument("<id>")
    .argument("[position]", "counted from 1", wholeNumber, 1)
    .action(async (id: string, position: number) => {
      const harness = await openHarness();
      await harness.look(id);
      await harness.moveInQueue(id, position);
      await list({});
    });

  subcommand(queue, "pause", "let running steps finish, and start no more", "queue pause").action(
    async () => {
      await (await openHarness()).pauseQueue(true);
      print(PAUSED);
    },
  );

  subcommand(queue, "prune", "free what closed features hold, and take them off the queue", "queue prune")
    .action(async () => print(describePruning(await (await openHarness()).prune())));

  subcommand(queue, "resume", "end a pause", "queue resume").action(async () => {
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
  if (options.file !== undefined) {
    if (await isWorkList(options.file)) {
      if (words.length === 0 && (options.id ?? options.branch ?? options.issue) === undefined) {
        const imported = await harness.queueWorkList(options.file, { ...options, quick });
        return options.json ? printJson({ imported }) : imported.forEach(tellImported);
      }
      notice(
        "note: The file is taken as one request. For a feature per item, give no --id, --branch, --issue or words",
      );
    }
  }
  const issue = options.issue ? await readIssue(harness.root, options.issue) : undefined;
  const request = paragraphs([
    issue?.title,
    issue?.body,
    words.join(" "),
    options.file !== undefined && await readRequest(options.file),
  ]);
  const feature = await harness.add(request, { ...options, quick });
  const { id } = feature;
  if (checksOf(feature.facts()).length === 0) {
    notice(
      "warning: This project has no check that can be detected, so the feature will park once it is planned. " +
        'Add {"checks": {"test": "<command>"}} to harness.config.json',
    );
  }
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
