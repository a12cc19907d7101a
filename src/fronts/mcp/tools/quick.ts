// The quick track: a contract of paths and checks, which the host works under by itself.
import { z } from "zod";
import { HarnessError } from "../../../core/error.ts";
import type { Harness } from "../../../engine/harness/harness.ts";
import { usableText } from "../../../engine/harness/pure.ts";
import type { QuickTerms } from "../../../engine/quick_plan.ts";
import { directionsSchema, replyFor } from "../directions.ts";
import { advance, askerOf, takeUpOpen } from "../drive.ts";
import { decide } from "../person.ts";
import { fromTop, threadId, type Tool, tool } from "../tool.ts";

const texts = z.array(z.string()).optional();

const termsSchema = z.object({
  validation_commands: texts.describe("Shell commands that must pass"),
  forbidden_paths: texts,
  forbidden_commands: texts.describe("Text that no command of yours may hold"),
  allow_test_changes: z.boolean().optional().describe("False bans every change to a test file"),
});

function termsOf(harness: Harness, given: z.infer<typeof termsSchema>): QuickTerms {
  return {
    checks: given.validation_commands,
    forbid: fromTop(harness, given.forbidden_paths),
    forbidCommands: given.forbidden_commands,
    testChanges: given.allow_test_changes === undefined ? undefined : given.allow_test_changes && [],
  };
}

const harnessCreate = tool({
  name: "harness_create",
  description:
    "Start a small task under a contract: the paths that may change and the checks that must pass, " +
    "by default the whole project and its own checks. You do the work; there is no plan and no review.",
  effect: "runs",
  input: {
    task: z.string(),
    allowed_paths: texts.describe("Files, folders or globs, from the top of the repository"),
    ...termsSchema.shape,
    thread_id: threadId.optional(),
  },
  output: directionsSchema,
  async run({ task, allowed_paths, thread_id: id, ...terms }, context) {
    const { harness } = context;
    const quick = { allow: fromTop(harness, allowed_paths), ...termsOf(harness, terms) };
    await harness.useNew(task, undefined, { id, track: "quick", quick });
    return replyFor(await advance(context, await context.harness.takeUp()));
  },
});

const harnessAmend = tool({
  name: "harness_amend",
  description: "Record a change of strategy. Checks and bans are added to those in force. " +
    "Whatever goes beyond the accepted contract waits for the user.",
  effect: "runs",
  input: {
    reason: z.string().describe("What changes, and why"),
    allowed_paths: texts.describe("Replaces the paths that may change"),
    add_paths: texts.describe("Adds to them"),
    ...termsSchema.shape,
    task: z.string().optional().describe("Needed if the plan has several"),
    thread_id: threadId.optional(),
  },
  output: z.object({
    thread_id: z.string(),
    applied: z.boolean(),
    loosens: z.array(z.string()),
    text: z.string(),
  }),
  async run({ reason, allowed_paths, add_paths, task, thread_id, ...terms }, context) {
    const { harness, host } = context;
    const feature = await takeUpOpen(context, thread_id);
    const before = feature.facts().progress.amendments.length;
    const { loosens } = await feature.amend({
      reason,
      only: fromTop(harness, allowed_paths),
      allow: fromTop(harness, add_paths),
      task,
      by: host.name,
      ...termsOf(harness, terms),
    });
    const isDecided = loosens.length === 0 || await decide(context, feature);
    await harness.refreshSolo();
    const version = feature.facts().progress.amendments.length;
    const text = version > before
      ? `Recorded amendment ${version} of ${feature.id}.`
      : isDecided
      ? "The user turned this down, so the old terms stand."
      : `This goes beyond what was accepted, so the old terms stand for now. It ${loosens.join("; it ")}.\n` +
        "Ask the user, and pass on what they say with harness_decide.";
    return { thread_id: feature.id, applied: version > before, loosens, text };
  },
});

const harnessUpdate = tool({
  name: "harness_update",
  description:
    'Log progress on the quick task. Status "completed" runs its checks and its drift guard on the ' +
    "real files, and is refused unless they pass. What you write here is a note, never proof.",
  effect: "runs",
  input: {
    status: z.enum(["in_progress", "blocked", "completed"]).default("in_progress"),
    note: z.string().optional(),
    evidence: texts,
    commit: z.boolean().optional().describe("Also commit, to the task's own branch; only if the user asked"),
    thread_id: threadId.optional(),
  },
  output: directionsSchema,
  async run({ status, note, evidence = [], commit, thread_id }, context) {
    if (commit && status !== "completed") {
      throw new HarnessError("usage", "Only a completed task is committed", {
        hint: 'Give status "completed" too',
      });
    }
    const feature = await takeUpOpen(context, thread_id);
    if (!(await context.harness.activeFeature())?.solo) {
      throw new HarnessError("refusal", `Feature ${feature.id} is not a quick task that you do by yourself`, {
        hint: "harness_next",
      });
    }
    const remark = status === "blocked" ? `Blocked: ${note ?? "no reason was given"}` : note ?? "";
    const notes = [remark, ...evidence].filter((text) => text.trim() !== "");
    if (status === "completed") {
      return replyFor(await context.harness.complete(await askerOf(context), { commit, notes }));
    }
    await feature.addNotes(notes.map((text) => usableText(text, "Shorten it")));
    return replyFor(await advance(context, feature));
  },
});

export const QUICK_TOOLS: Tool[] = [harnessCreate, harnessAmend, harnessUpdate];
