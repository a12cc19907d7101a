// After the commit: the report, the change and its record, landing and pruning.
import { z } from "zod";
import { HarnessError } from "../../../core/error.ts";
import { GRADES } from "../../../core/grades.ts";
import { describeLanding, describeRelease, describeUndoing } from "../../../views/text/landing.ts";
import { describeReport } from "../../shared/report_text.ts";
import { describePruning } from "../../shared/status_text.ts";
import { describeVerification } from "../../shared/verify_text.ts";
import { onlyIfWanted, outcomeSchema } from "../person.ts";
import { threadId, type Tool, tool } from "../tool.ts";

/** Clients cut a longer result themselves, and do not say so. */
const LONGEST_PATCH = 60_000;

const harnessReport = tool({
  name: "harness_report",
  description:
    "What needs the user, then each finished feature with its size, grades and cost, and whether " +
    "it still merges.",
  effect: "reads",
  input: {
    since: z.union([z.iso.datetime({ offset: true }), z.iso.date()]).optional()
      .describe("By default the last day, and all that is still to land"),
  },
  output: z.object({ needs_user: z.array(z.string()), finished: z.array(z.string()), text: z.string() }),
  async run({ since }, { harness }) {
    const report = await harness.report(since === undefined ? undefined : new Date(since));
    return {
      needs_user: report.needs_you.map(({ id }) => id),
      finished: report.finished.map(({ id }) => id),
      text: `${
        describeReport(report)
      }\n\nYour tools: harness_decide, harness_diff, harness_revise, harness_land`,
    };
  },
});

const harnessDiff = tool({
  name: "harness_diff",
  description: "A feature's change as a patch, without its record.",
  effect: "reads",
  input: { thread_id: threadId },
  output: z.object({ text: z.string() }),
  async run({ thread_id }, { harness }) {
    const patch = await (await harness.look(thread_id)).patchSoFar();
    const rest = `\n[Cut short. For all of it: agent-harness status ${thread_id} --diff]`;
    return {
      text: patch.length > LONGEST_PATCH
        ? patch.slice(0, LONGEST_PATCH) + rest
        : patch || "Nothing is changed yet",
    };
  },
});

const harnessVerify = tool({
  name: "harness_verify",
  description: "Check from git alone that commits are what was checked and reviewed, and show their records.",
  effect: "reads",
  input: {
    revision: z.string().min(1).optional().describe("A commit or a range; by default HEAD"),
    require: z.enum(GRADES).optional().describe("The least grade that each criterion must have"),
    allow_unrecorded: z.boolean().optional().describe("Pass commits that people made by hand"),
  },
  output: z.object({ ok: z.boolean(), text: z.string() }),
  async run({ revision, require, allow_unrecorded: allowUnrecorded }, { harness }) {
    const result = await harness.verify(revision, { require, allowUnrecorded });
    return { ok: result.ok, text: describeVerification(result, revision) };
  },
});

const harnessLand = tool({
  name: "harness_land",
  description:
    "Bring committed features onto their base branch, if the checks pass on the result. Nothing is " +
    "pushed. Only when the user asks: they are asked directly where the client can.",
  effect: "runs",
  input: {
    thread_ids: z.array(threadId).min(1).optional(),
    all: z.boolean().optional().describe("Every committed feature that has no pull request"),
    onto: z.string().min(1).optional().describe("Another branch than the one that they started from"),
    style: z.enum(["merge", "squash", "rebase"]).optional(),
    bump: z.boolean().optional().describe("Then set one new version, and write the changelog"),
    repair: z.boolean().optional().describe("Pay the configured agents to mend one that conflicts or fails"),
  },
  output: outcomeSchema,
  async run({ thread_ids, all = false, onto, style = "merge", bump, repair = false }, context) {
    const { harness, host: { signal, progress: onProgress } } = context;
    if (all === (thread_ids !== undefined)) {
      throw new HarnessError("usage", "Give either thread_ids or all", {
        hint: "See what there is: harness_report",
      });
    }
    const options = { onto, style, bump, repair, signal, onProgress };
    const ids = thread_ids ?? await harness.waitingToLand();
    if (ids.length === 0 && !bump) return { done: false, text: "No feature waits to land" };
    const question = [
      `Land ${ids.join(", ") || "nothing"} on ${onto ?? "the base branch"}, by ${style}`,
      bump && "then bump the version",
      repair && "and pay agents for any repair",
    ].filter(Boolean).join(", ");
    return await onlyIfWanted(context, `${question}?`, async ({ by }) => {
      const { landings, releases } = await harness.land(ids, { ...options, by });
      return {
        done: landings.every(({ how }) => how !== "left"),
        text: [...landings.map(describeLanding), ...releases.map(describeRelease)].join("\n"),
      };
    });
  },
});

const harnessUndoLanding = tool({
  name: "harness_undo_landing",
  description: "Take a landed feature back with a new commit. Only when the user asks.",
  effect: "runs",
  input: { thread_id: threadId },
  output: outcomeSchema,
  async run({ thread_id }, context) {
    const { harness, host: { signal, progress: onProgress } } = context;
    const { id } = await harness.look(thread_id);
    return await onlyIfWanted(context, `Take ${id} back from its branch?`, async ({ by }) => (
      { done: true, text: describeUndoing(id, await harness.undoLanding(id, { by, signal, onProgress })) }
    ));
  },
});

const harnessPrune = tool({
  name: "harness_prune",
  description: "Free what closed features hold, and take them off the queue. Only when the user asks.",
  effect: "replaces",
  input: {},
  output: outcomeSchema,
  run: (_, context) =>
    onlyIfWanted(context, "Delete the uncommitted leftovers of all closed features?", async () => ({
      done: true,
      text: describePruning(await context.harness.prune()),
    })),
});

export const LANDING_TOOLS: Tool[] = [
  harnessReport,
  harnessDiff,
  harnessVerify,
  harnessLand,
  harnessUndoLanding,
  harnessPrune,
];
