// A versioned change to an approved plan. One that stays within the accepted terms needs nobody's signature.
import type { EntryOf } from "../../core/events.ts";
import type { DocumentEdits } from "../../store/document_files.ts";
import { assertStorable } from "../../store/documents.ts";
import { NO_TEST_CHANGES, parsePlan } from "../../core/documents/plan.ts";
import { withChecks, withLists } from "../../core/documents/plan_edits.ts";
import { chainFolder, describeProblem, DRAFTS, INTEGRATION, type Plan, type Task } from "../../core/chain.ts";
import { HarnessError } from "../../core/error.ts";
import { type Check, checksOf, type Facts, footprintOf, isApproved } from "../../core/facts.ts";
import { covers } from "../../core/footprint.ts";
import { isForceable } from "../../core/requirements.ts";
import { loosenings } from "../../core/terms.ts";
import { oneLine } from "../../core/text.ts";
import type { Feature } from "../feature/feature.ts";
import { currentUser } from "../feature/project.ts";
import { type QuickTerms, withNamedChecks } from "../quick_plan.ts";
import { markMilestone } from "../feature/milestones.ts";
import { schedule } from "../schedule.ts";
import { amended, approvalProblems, assertUnchanged } from "./approval.ts";
import { assertOpen, usableText } from "./decide.ts";
import { signedText, signingOf } from "./signing.ts";

/** `allow`, `forbid`, `forbidCommands` and `checks` add to what is there. */
export interface Amendment extends QuickTerms {
  /** The change of strategy, which later agents are told. */
  reason: string;
  by?: string;
  /** The task whose bounds change. It may be left out if there is only one. */
  task?: string;
  /** Replaces the footprint. */
  only?: string[];
  dropChecks?: string[];
  /** A whole new plan, to which the rest then applies. */
  plan?: string;
}

export interface Amended {
  /** Null while the amendment waits for a person. */
  version: number | null;
  loosens: string[];
}

export async function amend(feature: Feature, amendment: Amendment): Promise<Amended> {
  const { id } = feature;
  const { by = currentUser(feature.project) } = amendment;
  const reason = usableText(amendment.reason, `agent-harness amend ${id} "<what changes, and why>"`);
  const facts = feature.facts();
  const { current, signed } = amendable(facts);
  const plan = amendedPlan(
    facts,
    amendment.plan === undefined ? current : parsePlan(amendment.plan),
    amendment,
  );
  assertStorable(DRAFTS.planner, plan.text);
  const proposed = { ...facts, chain: { ...facts.chain, plan } };
  await assertWorkable(feature, proposed);
  const loosens = loosenings(
    { plan: parsePlan(await signedText(feature, signed, "plan")), checks: commandsOf(signed.checks) },
    { plan, checks: commandsOf(checksOf(proposed)) },
  );
  if (loosens.length > 0) {
    await feature.record({
      type: "amendment_requested",
      by,
      reason,
      loosens,
      plan: plan.text,
      replaces: facts.signature.plan ?? "",
    });
    return { version: null, loosens };
  }

  const edits: DocumentEdits = [[DRAFTS.planner, plan.text]];
  const { progress } = await feature.update(async (now) => {
    assertUnchanged(now, facts.signature);
    const entry = amended(now.progress, { by, reason, loosens });
    const { v: _, at: _at, ...carried } = amendable(now).approval;
    const signing = await signingOf(feature, feature.factsWith(edits));
    return [...await feature.asEvents(edits), entry, { ...carried, ...signing, amendment: entry.version }];
  });
  const version = progress.amendments.length;
  await schedule(feature);
  await markMilestone(feature, `amended ${version}`);
  return { version, loosens };
}

function amendable(facts: Facts): Record<"approval" | "signed", EntryOf<"approved">> & { current: Plan } {
  const { id, chain: { plan: current }, progress: { approval, signed } } = facts;
  assertOpen(facts);
  if (current && approval && signed && isApproved(facts)) return { current, approval, signed };
  throw new HarnessError("refusal", `Feature ${id} has no approval in force to amend`, {
    hint: `Edit ${chainFolder(id)}${DRAFTS.planner}, then a person runs: agent-harness approve ${id}`,
  });
}

function amendedPlan(facts: Facts, plan: Plan, amendment: Amendment): Plan {
  const {
    allow = [],
    only = [],
    forbid = [],
    forbidCommands = [],
    testChanges,
    checks = [],
    dropChecks = [],
  } = amendment;
  const foreign = dropChecks.find((name) => !Object.hasOwn(plan.checks, name));
  if (foreign) {
    throw new HarnessError("refusal", `The plan has no check "${oneLine(foreign)}" of its own to remove`, {
      hint:
        `A check of the project is a person's to remove, in harness.config.json; then: agent-harness approve ${facts.id}`,
    });
  }
  const kept = Object.fromEntries(Object.entries(plan.checks).filter(([name]) => !dropChecks.includes(name)));
  const taken = checksOf(facts).map(({ name }) => name);
  const checked = checks.length + dropChecks.length > 0
    ? withChecks(plan, withNamedChecks(kept, checks, taken))
    : plan;
  if ([allow, only, forbid, forbidCommands].every((list) => list.length === 0) && testChanges === undefined) {
    return checked;
  }

  const task = taskOf(checked, amendment.task);
  return withLists(checked, task.id, {
    ...allow.length + only.length > 0 &&
      { footprint: [...only.length > 0 ? only : task.footprint, ...allow] },
    ...forbid.length > 0 && { forbidden: [...task.forbidden, ...forbid] },
    ...forbidCommands.length > 0 && { forbidden_commands: [...task.forbiddenCommands, ...forbidCommands] },
    ...testChanges !== undefined &&
      { test_changes: testChanges ? [...task.testChanges, ...testChanges] : [NO_TEST_CHANGES] },
  });
}

function taskOf({ tasks }: Plan, id: string | undefined): Task {
  const [task, other] = tasks.filter((task) => id === undefined || task.id === id);
  if (task && !other) return task;
  throw new HarnessError(
    "usage",
    id === undefined ? "Say which task this is for" : `The plan has no task "${oneLine(id)}"`,
    {
      hint: `Add --task with one of: ${oneLine(tasks.map(({ id }) => id).join(", "), 300)}`,
    },
  );
}

async function assertWorkable({ snapshots }: Feature, proposed: Facts): Promise<void> {
  const { base, accepted, approval, version } = proposed.progress;
  const problems = approvalProblems(proposed).filter((problem) =>
    !(isForceable(problem) && approval?.forced.length)
  )
    .map((problem) => describeProblem(problem));
  if (checksOf(proposed).length === 0) problems.push("It would leave no check");
  // The version stage writes outside every footprint.
  const finished = version ? [] : await snapshots.changes(base.tree, accepted);
  const cutOff = finished.map(({ path }) => path).filter((path) =>
    !covers(footprintOf(proposed, INTEGRATION), path)
  );
  if (cutOff.length > 0) {
    problems.push(`Finished work would be out of scope: ${oneLine(cutOff.join(", "), 300)}`);
  }
  if (problems.length === 0) return;
  throw new HarnessError("refusal", ["Cannot amend the plan so:", ...problems].join("\n  "), {
    hint: "Nothing was changed",
  });
}

function commandsOf(checks: Check[]): Record<string, string> {
  return Object.fromEntries(checks.map(({ name, command }) => [name, command]));
}
