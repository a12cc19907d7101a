// The commands that only look: `status` and `validate`.
import type { Command } from "commander";
import { chainFolder, describeProblem } from "../../../core/chain.ts";
import { HarnessError } from "../../../core/error.ts";
import { type Harness, openHarness } from "../../../engine/harness/harness.ts";
import { report } from "../../../exec/system/output.ts";
import { subcommand } from "../../shared/options.ts";
import {
  featureDetail,
  featureOutcome,
  featureTable,
  NO_FEATURES,
  paragraphs,
  PAUSED,
} from "../../shared/status_text.ts";

interface Json {
  json?: boolean;
}

export function addStatusCommands(program: Command): void {
  subcommand(
    program,
    "status [id]",
    "show every feature, or one in full",
    "status",
    "status add-order-cancellation",
  )
    .option("--diff", "print the feature's change, without its record")
    .option("--json", "print JSON")
    .action(async (id: string | undefined, options: Json & { diff?: boolean }) => {
      const harness = await openHarness();
      if (options.diff) return await showChange(harness, id, options);
      await (id === undefined ? showAll(harness, options) : showOne(harness, id, options));
    });

  subcommand(
    program,
    "validate [id]",
    "run the requirements gate on a feature's documents, or on all",
    "validate",
  )
    .option("--json", "print JSON")
    .action(validate);
}

async function showAll(harness: Harness, options: Json): Promise<void> {
  const { features, errors } = await harness.readStatuses();
  const { paused } = await harness.readQueue();
  report(options, { features, errors }, () =>
    paragraphs([
      features.length + errors.length > 0 ? featureTable(features) : NO_FEATURES,
      ...features.filter(({ status }) => status === "parked").map(featureOutcome),
      ...errors.map(({ id, message }) => `${id}: ${message}`),
      paused && PAUSED,
    ]));
  if (errors.length > 0) Deno.exitCode = 2;
}

async function showOne(harness: Harness, id: string, options: Json): Promise<void> {
  const status = await harness.readStatus(id);
  const difference = await (await harness.look(id)).difference();
  const { paused } = await harness.readListing(id);
  report(
    options,
    { ...status, difference },
    () =>
      paragraphs([
        featureDetail(status, difference),
        status.status === "pending" && paused && PAUSED,
      ]),
  );
}

async function showChange(harness: Harness, id: string | undefined, options: Json): Promise<void> {
  if (!id) {
    throw new HarnessError("usage", "--diff shows one feature", {
      hint: "Name it: agent-harness status <id> --diff",
    });
  }
  const patch = await (await harness.look(id)).patchSoFar();
  report(options, { patch }, () => patch.replace(/\n$/, ""));
}

async function validate(id: string | undefined, options: Json): Promise<void> {
  const features = await (await openHarness()).validate(id);
  const valid = features.every(({ problems }) => problems.length === 0);
  const lines = features.flatMap(({ id, problems }) =>
    problems.length > 0
      ? problems.map((problem) => describeProblem(problem, chainFolder(id)))
      : `${id}: no problems`
  );
  report(options, { valid, features }, () => lines.join("\n") || "No open feature has documents to validate");
  if (!valid) Deno.exitCode = 1;
}
