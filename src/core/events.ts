// The lines of a feature's journal. Every state change is one of these; everything else is a view.
import { z } from "zod";
import { ROLES } from "./roles.ts";
import { taskGraphSchema } from "./schedule.ts";
import { usageSchema } from "./usage.ts";
import { verdictSchema } from "./verdict.ts";

export const FORMAT_VERSION = 1;

const text = z.string();
const texts = z.array(text);
const role = z.enum(ROLES);
const attempt = { task: text, attempt: z.number() };

export const parkSchema = z.object({
  /** `needs_approval` awaits a signature, `escalated` a decision, `incomplete` a fix to the surroundings. */
  terminal: z.enum(["needs_approval", "escalated", "incomplete"]),
  reasons: texts,
  question: text,
  evidence: texts,
  /** What the person can type to move on. */
  next: text,
});

const checkResultSchema = z.object({
  name: text,
  command: text,
  passed: z.boolean(),
  /** Completes "The check …", as in "exited 1". */
  outcome: text,
  seconds: z.number(),
  /** An excerpt, kept for a failure only. */
  output: text,
});

function event<Type extends string, Shape extends z.ZodRawShape>(
  type: Type,
  shape: Shape,
): z.ZodObject<{ type: z.ZodLiteral<Type> } & Shape> {
  return z.object({ type: z.literal(type), ...shape });
}

export const eventSchema = z.discriminatedUnion("type", [
  event("opened", {
    description: text,
    track: z.enum(["standard"]),
    auto_approve: z.boolean(),
    by: text,
    /** The feature whose result this one starts from. */
    after: text.optional(),
  }),
  event("based", {
    ref: text,
    commit: text,
    tree: text,
    /** Set if the checks may fail here. */
    red: z.boolean(),
    detected: z.object({ checks: z.record(text, text), setup: text.optional() }),
  }),
  /** What the older tool had spent and built. */
  event("imported", { tokens: z.number(), tree: text, carried: texts }),

  /** The feature is taken up in a checkout, and let go again. `held` names the user's uncommitted files. */
  event("activated", { by: text, session: text.optional(), held: texts }),
  event("cleared", { by: text }),
  /** A gate refused a client's tool call, or left it to the person. */
  event("gated", {
    decision: z.enum(["refused", "asked"]),
    rule: text,
    evidence: text,
    tool: text,
    tool_use: text.optional(),
    session: text.optional(),
    /** The agent's call that made it; absent for the orchestrator. */
    during: text.optional(),
  }),
  /** The feature's branch holds a commit that never met the gate. */
  event("bypassed", { commit: text }),

  event("call_started", {
    call: text,
    role,
    task: text.optional(),
    attempt: z.number(),
    provider: text,
    model: text.optional(),
    /** The client's session, for a call that is made in place. */
    session: text.optional(),
  }),
  event("call_used", { call: text, usage: usageSchema }),
  /** `began` is set where the harness learns of the tool call only afterwards. */
  event("tool_called", { call: text, name: text, began: text.optional() }),
  event("call_ended", { call: text, outcome: text, usage: usageSchema.nullable(), model: text.optional() }),
  event("waiting", { until: text, reason: text }),

  event("drafted", { role }),
  event("reply_refused", { role, task: text.optional(), problems: texts }),
  event("scheduled", { graph: taskGraphSchema }),
  event("approved", {
    by: text,
    auto: z.boolean(),
    plan_hash: text,
    signature: z.record(text, text),
    budget: z.number(),
    /** Whether a person named the budget, which later approvals then keep. */
    budget_chosen: z.boolean(),
    max_cost_usd: z.number().nullable(),
    /** The problems that `--force` overrode. */
    forced: texts,
  }),
  /** A flag or variable that departs from what was approved, such as `ALLOW_AUTO_MODE_PI=1`. */
  event("overridden", { by: text, setting: text }),
  event("rejected", { by: text, feedback: text }),

  /** A developer's tree. Unless `submitted`, the call was cut short and the next one starts from here. */
  event("worked", {
    ...attempt,
    from: text,
    tree: text,
    digest: text,
    submitted: z.boolean(),
    denied: texts,
  }),
  event("strayed", { task: text, files: texts }),
  /** A run of the checks: for a task's attempt, or with no task on the base commit. */
  event("checked", {
    task: text.optional(),
    changeset: text,
    passed: z.boolean(),
    results: z.array(checkResultSchema),
    /** Untracked paths that the checks left behind, which are nobody's work. */
    byproducts: texts,
  }),
  /** The end of an attempt. A pass names the feature's tree with this task's work in it. */
  event("judged", {
    ...attempt,
    source: z.enum(["developer", "footprint", "checks", "review", "commit_hook", "waiver", "import"]),
    changeset: text,
    verdict: verdictSchema,
    accepted: text.optional(),
  }),
  /** The reviewed tree was changed from outside a task, so the final stages run again. */
  event("rewritten", { tree: text, by: text, files: texts }),
  event("warned", { message: text }),

  event("parked", { park: parkSchema, answers: z.number() }),
  event("resumed", { by: text, answered: z.boolean() }),
  /** The surroundings failed, not the feature: the next run simply tries again. */
  event("stalled", { message: text }),
  event("commit_refused", { output: text }),
  event("sealed", { changeset: text }),
  event("committed", { commit: text.nullable() }),
  event("abandoned", { by: text }),
]);

export const entrySchema = z.intersection(z.object({ v: z.literal(FORMAT_VERSION), at: text }), eventSchema);

export type Event = z.infer<typeof eventSchema>;
export type Entry = z.infer<typeof entrySchema>;
export type EntryOf<Type extends Event["type"]> = Extract<Entry, { type: Type }>;
export type EventOf<Type extends Event["type"]> = Extract<Event, { type: Type }>;
export type Park = z.infer<typeof parkSchema>;
export type CheckResult = z.infer<typeof checkResultSchema>;
