// The ticket tools. Each is harness_next or harness_submit, for one step of a strict feature of one task.
import { z } from "zod";
import { directionsSchema, withRemark } from "../directions.ts";
import { advance, takeUpOpen } from "../drive.ts";
import { startOrResume } from "../open.ts";
import { passOn } from "../person.ts";
import { designSchema, handInDesign } from "../ticket/design.ts";
import { outOfOrder, step } from "../ticket/order.ts";
import { present } from "../ticket/view.ts";
import { handInCode, handInReview } from "../ticket/work.ts";
import { threadId, type Tool, tool } from "../tool.ts";

const harnessArchitect = tool({
  name: "harness_architect",
  description: "Start a ticket: design, plan, code, tests, review, security review and the user's " +
    "confirmation, on a branch of its own. With the thread_id of an earlier one, resumes that.",
  effect: "runs",
  input: {
    task: z.string(),
    service: z.string().trim().min(1).max(200).describe("What the change is to; validators are told"),
    thread_id: threadId.optional(),
  },
  output: directionsSchema,
  // The person's word is asked for at the end, and on the architecture if the config says so.
  run: ({ task, service, thread_id: id }, context) =>
    startOrResume(context, task, { id, service, track: "strict", autoApprove: true }),
});

const harnessCode = tool({
  name: "harness_code",
  description:
    "Store a ticket's architecture and plan. Runs the checks on the base, and returns the coding prompt.",
  effect: "runs",
  input: { thread_id: threadId, ...designSchema.shape },
  output: directionsSchema,
  run: ({ thread_id, ...design }, context) => step(context, thread_id, "harness_code", handInDesign, design),
});

const harnessTest = tool({
  name: "harness_test",
  description:
    "Run the checks on the files as you have written them. Returns the review prompt, or what to fix.",
  effect: "runs",
  input: {
    thread_id: threadId,
    code: z.string().describe("A note on what you changed. It is never applied: only the files count"),
  },
  output: directionsSchema,
  run: ({ thread_id, code }, context) => step(context, thread_id, "harness_test", handInCode, code),
});

const verdict = z.enum(["pass", "fail"]).optional().describe("Needed if the text is prose that states none");

const harnessReview = tool({
  name: "harness_review",
  description: "Store the code review. Returns the security prompt, or what to fix.",
  effect: "runs",
  input: { thread_id: threadId, review: z.string().trim().min(1), verdict },
  output: directionsSchema,
  run: ({ thread_id, review: text, verdict: stated }, context) =>
    step(context, thread_id, "harness_review", handInReview, { role: "reviewer", text, stated }),
});

const harnessSecurity = tool({
  name: "harness_security",
  description: "Store the security review. Stops for the user's confirmation, or returns what to fix.",
  effect: "runs",
  input: { thread_id: threadId, security_report: z.string().trim().min(1), verdict },
  output: directionsSchema,
  run: ({ thread_id, security_report: text, verdict: stated }, context) =>
    step(context, thread_id, "harness_security", handInReview, { role: "security", text, stated }),
});

const harnessConfirm = tool({
  name: "harness_confirm",
  description:
    "Pass on the user's last word: true commits the change, false reopens it with fresh retries. " +
    "Never decide for them: they are asked directly where the client can, and otherwise it is recorded as relayed.",
  effect: "runs",
  input: {
    thread_id: threadId,
    confirmed: z.boolean(),
    feedback: z.string().optional().describe("Their words; needed if they refuse"),
  },
  output: directionsSchema,
  async run({ thread_id, confirmed, feedback }, context) {
    const feature = await takeUpOpen(context, thread_id);
    const { parked, accepted } = feature.facts().progress;
    // The files may have been edited since the question was put, and are then checked and reviewed again.
    const directions = await advance(context, feature);
    if (directions.action !== "ask" || directions.question.kind !== "confirmation") {
      // A server that was killed after the confirmation had only the commit left to make.
      if (directions.action === "done") return await present(feature, directions);
      throw outOfOrder("harness_confirm", await present(feature, directions));
    }
    if (!parked || feature.facts().progress.accepted !== accepted) {
      const remark = "Nothing was decided, since the user has not been asked about the change as it is now.";
      return withRemark(remark, await present(feature, directions));
    }
    return await passOn(context, feature, { decision: confirmed ? "approve" : "reject", text: feedback });
  },
});

export const TICKET_TOOLS: Tool[] = [
  harnessArchitect,
  harnessCode,
  harnessTest,
  harnessReview,
  harnessSecurity,
  harnessConfirm,
];
