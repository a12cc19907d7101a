// The commands that only look: `status` and `validate`.
import type { Command } from "commander";
import { chainFolder, describeProblem, DRAFTS } from "../../../core/chain.ts";
import { featureIds, readFacts } from "../../../engine/catalog.ts";
import { approvalProblems } from "../../../engine/decisions/approval.ts";
import { differenceFromSigned } from "../../../engine/decisions/signing.ts";
import { Feature } from "../../../engine/feature/feature.ts";
import { openProject, type Project } from "../../../engine/feature/project.ts";
import { readQueue } from "../../../engine/feature/queue.ts";
import { readStatus, readStatuses } from "../../../engine/status.ts";
import { subcommand } from "../options.ts";
import { report } from "../output.ts";
import {
  featureDetail,
  featureOutcome,
  featureTable,
  NO_FEATURES,
  paragraphs,
  PAUSED,
} from "../status_text.ts";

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
    .option("--json", "print JSON")
    .action(async (id: string | undefined, options: Json) => {
      const project = await openProject();
      await (id === undefined ? showAll(project, options) : showOne(project, id, options));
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

async function showAll(project: Project, options: Json): Promise<void> {
  const { features, errors } = await readStatuses(project, await featureIds(project));
  const { paused } = await readQueue(project);
  report(options, { features, errors }, () =>
    paragraphs([
      features.length + errors.length > 0 ? featureTable(features) : NO_FEATURES,
      ...features.filter(({ status }) => status === "parked").map(featureOutcome),
      ...errors.map(({ id, message }) => `${id}: ${message}`),
      paused && PAUSED,
    ]));
  if (errors.length > 0) Deno.exitCode = 2;
}

async function showOne(project: Project, id: string, options: Json): Promise<void> {
  const status = await readStatus(project, id);
  const facts = await readFacts(project, id);
  const difference = facts.progress.closed ? "" : await differenceFromSigned(new Feature(project, id), facts);
  const { paused } = await readQueue(project);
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

async function validate(id: string | undefined, options: Json): Promise<void> {
  const project = await openProject();
  const features = [];
  for (const each of id === undefined ? await featureIds(project) : [id]) {
    const facts = await readFacts(project, each);
    const { chain, progress } = facts;
    // Unasked, only documents that exist are judged: a feature that is yet to be planned is not at fault.
    const drafted: Record<string, unknown> = {
      [DRAFTS.interviewer]: chain.discovery,
      [DRAFTS.researcher]: chain.contextPack,
      [DRAFTS.planner]: chain.plan,
    };
    const problems = approvalProblems(facts).filter(({ file }) => id !== undefined || drafted[file]);
    const begun = !progress.closed && Object.values(drafted).some(Boolean);
    if (id !== undefined || begun) features.push({ id: each, problems });
  }
  const valid = features.every(({ problems }) => problems.length === 0);
  const lines = features.flatMap(({ id, problems }) =>
    problems.length > 0
      ? problems.map((problem) => describeProblem(problem, chainFolder(id)))
      : `${id}: no problems`
  );
  report(options, { valid, features }, () => lines.join("\n") || "No open feature has documents to validate");
  if (!valid) Deno.exitCode = 1;
}
