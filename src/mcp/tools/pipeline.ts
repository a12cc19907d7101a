// The two calls that drive any track, and the one that carries a person's decision.
import { z } from "zod";
import { HarnessError } from "../../core/error.ts";
import { type Track, TRACKS } from "../../core/next_step.ts";
import { bindingIn } from "../../pipeline/in_place/active.ts";
import { complete } from "../../pipeline/in_place/next.ts";
import { useNew } from "../../pipeline/in_place/use.ts";
import { directionsSchema } from "../directions.ts";
import { advance, askerOf, handIn, takeUp, takeUpOpen } from "../drive.ts";
import { decide, DECISIONS, unheard } from "../person.ts";
import { present } from "../ticket/view.ts";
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
    if (request === undefined && track !== undefined) {
      throw new HarnessError("usage", "A track is chosen when a feature starts", {
        hint: "Give a request too",
      });
    }
    const id = request === undefined
      ? thread_id
      : (await useNew(context.project, request, undefined, { id: thread_id, track })).feature;
    const feature = await takeUp(context, id);
    return await present(feature, await advance(context, feature));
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
    return await present(
      feature,
      bindingIn(context.project)?.solo
        ? await complete(context.project, askerOf(context), { notes: reply.trim() ? [reply] : [] })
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
    decision: z.enum(DECISIONS).describe("requeue tries again with no answer"),
    text: z.string().optional().describe("Their words; needed to reject or answer"),
    thread_id: threadId.optional(),
  },
  output: directionsSchema,
  async run({ thread_id, ...relayed }, context) {
    const feature = await takeUpOpen(context, thread_id);
    const isDecided = await decide(context, feature, relayed);
    const reply = await present(feature, await advance(context, feature));
    return isDecided ? reply : unheard(reply);
  },
});

export const PIPELINE_TOOLS: Tool[] = [harnessNext, harnessSubmit, harnessDecide];
