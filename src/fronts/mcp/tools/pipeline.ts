// The two calls that drive any track, and the one that carries a person's decision.
import { z } from "zod";
import { HarnessError } from "../../../core/error.ts";
import { isTicket } from "../../../core/facts.ts";
import { type Track, TRACKS } from "../../../core/stages/tracks.ts";
import { DECISIONS, directionsSchema } from "../directions.ts";
import { askerOf, handIn, takeUpOpen } from "../drive.ts";
import { startOrResume } from "../open.ts";
import { passOn } from "../person.ts";
import { outOfOrder } from "../ticket/order.ts";
import { isDesigning, present, proceed } from "../ticket/view.ts";
import { threadId, type Tool, tool } from "../tool.ts";

const harnessNext = tool({
  name: "harness_next",
  description: "Start a feature from a request, or resume one. Runs the checks and gates that are due, " +
    "commits when all have passed, and says what you are to do next. Safe to repeat.",
  effect: "runs",
  input: {
    request: z.string().optional().describe("Starts a new feature, on its own branch"),
    track: z.enum(Object.keys(TRACKS) as Track[]).optional().describe("The new feature's stages"),
    thread_id: threadId.optional(),
  },
  output: directionsSchema,
  async run({ request, track, thread_id }, context) {
    if (request !== undefined) return await startOrResume(context, request, { id: thread_id, track });
    if (track !== undefined) {
      throw new HarnessError("usage", "A track is chosen when a feature starts", {
        hint: "Give a request too",
      });
    }
    return await proceed(context, await context.harness.takeUp(thread_id));
  },
});

const harnessSubmit = tool({
  name: "harness_submit",
  description:
    "Hand in the reply that harness_next asked for: a document, a verdict, or a note on code that " +
    "you have written to the files. Then goes on as harness_next does.",
  effect: "runs",
  input: {
    reply: z.string(),
    task: z.string().optional().describe("Needed if several replies are awaited"),
    thread_id: threadId.optional(),
  },
  output: directionsSchema,
  async run({ reply, task, thread_id }, context) {
    const feature = await takeUpOpen(context, thread_id);
    // Its prompt asked for several documents at once, and the reply would be taken for the first.
    if (isTicket(feature.facts()) && isDesigning(await context.harness.awaitedRole())) {
      throw outOfOrder("harness_submit", await proceed(context, feature));
    }
    return await present(
      feature,
      (await context.harness.activeFeature())?.solo
        ? await context.harness.complete(await askerOf(context), { notes: reply.trim() ? [reply] : [] })
        : await handIn(context, feature, reply, task),
    );
  },
});

const harnessDecide = tool({
  name: "harness_decide",
  description:
    "Pass on the user's decision on the question that a feature waits on. Never decide for them: " +
    "they are asked directly where the client can, and otherwise it is recorded as relayed by you.",
  effect: "runs",
  input: {
    decision: z.enum(DECISIONS).describe(
      "requeue tries again with no answer; red_base goes on from failing checks",
    ),
    text: z.string().optional().describe("Their words; needed to reject or answer"),
    thread_id: threadId.optional(),
  },
  output: directionsSchema,
  async run({ thread_id, ...relayed }, context) {
    return await passOn(context, await takeUpOpen(context, thread_id), relayed);
  },
});

export const PIPELINE_TOOLS: Tool[] = [harnessNext, harnessSubmit, harnessDecide];
