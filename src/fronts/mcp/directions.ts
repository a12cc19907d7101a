// What a tool answers: where the feature stands, what the host is to do, and which tool it calls then.
import { z } from "zod";
import { type Ask, offers } from "../../core/asks/ask.ts";
import type { Directions, Job } from "../../engine/in_place/next.ts";
import { describeAsk, describeEdit, describeEnd } from "../shared/directions_text.ts";

export const directionsSchema = z.object({
  thread_id: z.string(),
  stage: z.string(),
  action: z.enum(["work", "edit", "ask", "done"]),
  next_tool: z.string().nullable(),
  /** The replies that are awaited. */
  jobs: z.array(z.object({ role: z.string(), task: z.string().nullable() })),
  commit: z.string().nullable(),
  text: z.string(),
});

export type Reply = z.infer<typeof directionsSchema>;

/** How a job's result is handed in. */
export interface HandIn {
  tool: string;
  how: string;
}

function bySubmit({ role, task }: Job): HandIn {
  return { tool: "harness_submit", how: `your reply as \`reply\`, and task "${task ?? role}"` };
}

export function replyFor(directions: Directions, handIn: (job: Job) => HandIn = bySubmit): Reply {
  const { feature, stage } = directions;
  const reply = (action: Reply["action"], next_tool: string | null, ...parts: string[]): Reply => ({
    thread_id: feature,
    stage,
    action,
    next_tool,
    jobs: "jobs" in directions ? directions.jobs.map(({ role, task }) => ({ role, task })) : [],
    commit: directions.action === "done" ? directions.commit : null,
    text: [`Feature ${feature}, stage: ${stage}`, ...parts].join("\n\n"),
  });
  switch (directions.action) {
    case "work":
      return reply(
        "work",
        directions.jobs.map(handIn)[0]?.tool ?? null,
        ...directions.jobs.map((job) => describeJob(job, handIn(job))),
      );
    case "edit":
      return reply(
        "edit",
        "harness_update",
        ...describeEdit(directions),
        'When it is done, call harness_update with status "completed". Set commit only if the user asked for one.',
      );
    case "ask": {
      const { question } = directions;
      const [tool, how] = question.kind === "confirmation"
        ? ["harness_confirm", "confirmed true, or false with their feedback"]
        : [
          "harness_decide",
          `decision ${choicesFor(question).join(" or ")}, and any words of theirs as text`,
        ];
      return reply(
        "ask",
        tool,
        ...describeAsk(directions),
        `Once they have decided, call ${tool} with ${how}.\nIn a terminal they could instead: ${question.next}`,
      );
    }
    case "done":
      return reply("done", null, describeEnd(directions));
    default:
      throw new Error(`A host is never told to ${directions.action}`);
  }
}

export const DECISIONS = ["approve", "reject", "answer", "requeue", "red_base"] as const;

/** The question's own actions. One that is not a yes or a no can always be answered, or tried again. */
export function choicesFor(ask: Ask): readonly string[] {
  const offered: string[] = ask.actions.map(({ verb, red_base }) => red_base ? "red_base" : verb);
  if (!offers(ask, "reject")) offered.push("requeue", ...offered.includes("red_base") ? [] : ["answer"]);
  return DECISIONS.filter((decision) => offered.includes(decision));
}

export function withRemark(remark: string, reply: Reply): Reply {
  return { ...reply, text: `${remark}\n\n${reply.text}` };
}

function describeJob({ role, task, instructions, prompt }: Job, { tool, how }: HandIn): string {
  return [
    `===== You are now the ${role === "security" ? "security reviewer" : role}${
      task ? ` for ${task}` : ""
    } =====`,
    instructions,
    prompt?.trimEnd(),
    `===== Then call ${tool} with ${how} =====`,
  ].filter(Boolean).join("\n\n");
}
