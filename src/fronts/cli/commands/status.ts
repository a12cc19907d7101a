// The commands that only look: `status` and `validate`.
import { chainFolder, describeProblem } from "../../../core/chain.ts";
import { HarnessError } from "../../../core/error.ts";
import { type Harness, openHarness } from "../../../engine/harness/harness.ts";
import { report } from "../../../exec/system/output.ts";
import {
  featureDetail,
  featureOutcome,
  featureTable,
  NO_FEATURES,
  paragraphs,
  PAUSED,
} from "../../shared/status_text.ts";
import type { Command, Json } from "../command.ts";

export function addCommands(program: Command): void {
  program.command("status [id]")
    .description("show every feature, or one in full")
    .example("status")
    .example("status add-order-cancellation")
    .option("--diff", "print the feature's change, without its record")
    .json()
    .action(async (id: string | undefined, options: Json & { diff?: boolean }) => {
      const harness = await openHarness();
      if (options.diff) return await showChange(harness, id, options);
      await (id === undefined ? showAll(harness, options) : showOne(harness, id, options));
    });

  program.command("validate [id]")
    .description("list what keeps a feature's documents from approval, or every feature's")
    .example("validate")
    .json()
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
  const pause = status.status === "pending" && paused && PAUSED;
  report(options, { ...status, difference }, () => paragraphs([featureDetail(status, difference), pause]));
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
