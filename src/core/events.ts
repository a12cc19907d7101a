// The lines of a feature's journal. Every state change is one of these; everything else is a view.
import { z } from "zod";
import { askSchema } from "./asks/ask.ts";
import { ROLES } from "./roles.ts";
import { taskGraphSchema } from "./schedule.ts";
import { usageSchema } from "./usage.ts";
import { verdictSchema } from "./verdict.ts";

export const FORMAT_VERSION = 1;

const text = z.string();
const texts = z.array(text);
const role = z.enum(ROLES);
const attempt = { task: text, attempt: z.number() };

const checkResultSchema = z.object({
  name: text,
  command: text,
  passed: z.boolean(),
  /** Completes "The check …", as in "exited 1". */
  outcome: text,
  seconds: z.number(),
  /** An excerpt, kept for a failure only. */
  output: text,
  /** It both failed and passed on the same files. */
  flaky: z.boolean().optional(),
  /** If its runner gave a report: how many tests ran, which failed, and the blob that lists them all. */
  tests: z.object({ ran: z.number(), failing: texts, report: text.optional() }).optional(),
});

const proofResultSchema = z.object({
  criteria: texts,
  kind: text,
  command: text,
  tests: texts,
  /** Whether it holds. A stored result without the next five was held to a weaker test. */
  proven: z.boolean(),
  by: z.enum(["developer", "tester"]).optional(),
  /** Set for a tester's that no developer can have seen. */
  blind: z.boolean().optional(),
  check: text.optional(),
  args: texts.optional(),
  /** A test that shows it. */
  test: text.optional(),
  /** Completes "The proof …". */
  outcome: text,
  output: text,
});

const proofSchema = z.object({
  criteria: texts,
  kind: z.enum(["new", "preserved", "review"]),
  check: text,
  args: texts,
  tests: texts,
  line: z.number(),
});

/** A tester's files, by the git object of each, and what they are meant to prove. */
const testsSchema = z.object({
  files: z.array(z.object({ path: text, mode: text, object: text })),
  proofs: z.array(proofSchema),
});

/** A test on which the reviewer has to rule: one of the tester's that fails, or one of the base's that fails or is gone. */
const disputeSchema = z.object({
  kind: z.enum(["tester", "expectation"]),
  test: text,
  files: texts,
  /** Completes "The test …". */
  outcome: text,
  /** Set if the approved plan's `test_changes` allows it. */
  planned: z.boolean().optional(),
});

const findingSchema = verdictSchema.shape.findings.element;

const dependencyChangeSchema = z.object({
  name: text,
  from: text.nullable(),
  to: text.nullable(),
  kind: z.enum(["added", "removed", "bumped"]),
  severity: z.enum(["major", "minor", "patch", "unknown"]),
});

/** A role, a person, or a kind of evidence. A later release may have more, so any name is read. */
type Judge =
  | "developer"
  | "footprint"
  | "guard"
  | "checks"
  | "proofs"
  | "hollow"
  | "expectations"
  | "whole"
  | "landing"
  | "review"
  | "task_review"
  | "security"
  | "commit_hook"
  | "person"
  | "waiver"
  | "import";

const hashes = z.record(text, text);
/** `relayed` is set if a host passed the decision on, so that the harness did not hear it from the person. */
const decider = { by: text, relayed: z.boolean().optional() };
const amendment = { by: text, reason: text, /** How it goes beyond what was accepted. */ loosens: texts };

function event<Type extends string, Shape extends z.ZodRawShape>(
  type: Type,
  shape: Shape,
): z.ZodObject<{ type: z.ZodLiteral<Type> } & Shape> {
  return z.object({ type: z.literal(type), ...shape });
}

export const eventSchema = z.discriminatedUnion("type", [
  event("opened", {
    description: text,
    track: z.enum(["standard", "quick", "strict"]),
    auto_approve: z.boolean(),
    by: text,
    /** The feature whose result this one starts from. */
    after: text.optional(),
    /** The branches that were chosen for this feature and for that one. */
    branch: text.optional(),
    after_branch: text.optional(),
    /** Where it is bound for, if it starts from its own branch. */
    onto: text.optional(),
    commit_per_task: z.boolean().optional(),
    /** The number of the GitHub issue that the request came from. */
    issue: z.number().optional(),
    /** What validators and lifecycle scripts are told that the change is to. */
    service: text.optional(),
  }),
  /** The track that was chosen at the end of an interview. */
  event("track_chosen", { by: text, track: z.enum(["standard", "strict"]) }),
  /** A document or contract, as a person or an agent has left it. Its text is a blob; null deletes it. */
  event("document", { name: text, blob: text.nullable() }),
  event("based", {
    ref: text,
    commit: text,
    tree: text,
    /** Set if the checks may fail here. */
    red: z.boolean(),
    detected: z.object({
      checks: z.record(text, text),
      setup: text.optional(),
      /** Where each symbolic link leads, if that is inside the repository. */
      links: z.record(text, text).optional(),
    }),
  }),
  /** What the older tool had spent and built. */
  event("imported", { tokens: z.number(), tree: text, carried: texts }),

  /** The feature is taken up in a checkout, and let go again. `held` names the user's uncommitted files. */
  event("activated", { by: text, session: text.optional(), held: texts, solo: z.boolean().optional() }),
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
    /** The project skills in its prompt. */
    skills: texts.optional(),
    /** The client's session, for a call that is made in place. */
    session: text.optional(),
  }),
  event("call_used", { call: text, usage: usageSchema }),
  /** `began` is set where the harness learns of the tool call only afterwards. */
  event("tool_called", { call: text, name: text, began: text.optional() }),
  event("call_ended", { call: text, outcome: text, usage: usageSchema.nullable(), model: text.optional() }),
  event("waiting", { until: text, reason: text }),

  /** Each revision of the architecture is kept as `text`, since the file holds only the last. */
  event("drafted", { role, text: text.optional() }),
  /** A person's word on the architecture. With `revise`, the architect has to answer it. */
  event("discussed", { ...decider, text, revise: z.boolean() }),
  event("signed_off", { ...decider, hash: text }),
  event("reply_refused", { role, task: text.optional(), problems: texts }),
  event("scheduled", { graph: taskGraphSchema }),
  event("approved", {
    ...decider,
    auto: z.boolean(),
    plan_hash: text,
    signature: z.record(text, text),
    budget: z.number(),
    /** Whether a person named the budget, which later approvals then keep. */
    budget_chosen: z.boolean(),
    max_cost_usd: z.number().nullable(),
    /** The problems that `--force` overrode. */
    forced: texts,
    /** The gates that the signed config and plan have switched off. */
    relaxed: texts,
    checks: z.array(
      z.object({
        name: text,
        command: text,
        timeout: z.number(),
        base_url: text.optional(),
        validator: z.boolean().optional(),
      }),
    ),
    setup: text.optional(),
    /** The hash of what each task is asked to do. A finished task is reopened if its hash changes. */
    tasks: hashes,
    /** Set if this only carries an earlier approval over to an amendment that stays within it. */
    amendment: z.number().optional(),
  }),
  /** A flag or variable that departs from what was approved, such as `ALLOW_AUTO_MODE_PI=1`. */
  event("overridden", { by: text, setting: text, attempt_limit: z.number().optional() }),
  /** The rejection, answer or requeue before this line is a host's word for what the person said. */
  event("relayed", { host: text, decision: text }),
  /** A person's "not like that", for a developer to act on. */
  event("revised", { ...decider, text }),
  event("dismissed", { ...decider, finding: findingSchema }),
  /** A committed feature is open again. Its next commit goes on top of `commit`, whose changeset is `tree`. */
  event("reopened", { by: text, commit: text, tree: text, onto: text.optional() }),
  event("landing_wanted", { by: text }),
  event("undone", { by: text, onto: text, commit: text }),
  event("rejected", { by: text, feedback: text }),
  event("amended", { ...amendment, version: z.number() }),
  /** A plan that waits for a person. With `task`, that task cannot go on without it. */
  event("amendment_requested", {
    ...amendment,
    plan: text,
    /** The hash of the plan that it would replace. */
    replaces: text,
    task: text.optional(),
    /** Set if the task's work is whole, and needs no developer once the request is granted. */
    finished: z.boolean().optional(),
  }),
  event("amendment_refused", { by: text }),
  /** What an agent says of its own work. It gates nothing. */
  event("noted", { text }),
  /** The project skills that an agent was given for a quick task that it does by itself, with no call. */
  event("briefed", { skills: texts }),

  /** A developer's tree. Unless `submitted`, the call was cut short and the next one starts from here. */
  event("worked", {
    ...attempt,
    from: text,
    tree: text,
    digest: text,
    submitted: z.boolean(),
    denied: texts,
    /** What they wrote that the tree cannot hold. A nested repository ends with a slash. */
    leftovers: texts.optional(),
    /** Their closing words. */
    said: text.optional(),
  }),
  /** `isolated` is set if the tester had a clone of its own, and `blind` if it and the developers were kept apart. */
  event("tests_written", { ...testsSchema.shape, isolated: z.boolean(), blind: z.boolean() }),
  /** Which of the tester's files are in the feature's tree, which is then `tree`. None are while a developer works. */
  event("tests_joined", { ...testsSchema.shape, tree: text }),
  /** The tester's files are wrong. Unless they are `dropped`, it is asked once more. */
  event("tests_refused", { files: texts, reason: text, dropped: z.boolean() }),
  event("strayed", { task: text, files: texts }),
  /** A run of the checks: for a task's attempt, or with no task on the base commit. */
  event("checked", {
    task: text.optional(),
    changeset: text,
    passed: z.boolean(),
    results: z.array(checkResultSchema),
    /** Untracked paths that the checks left behind, which are nobody's work. */
    byproducts: texts,
    proofs: z.array(proofResultSchema).optional(),
    disputes: z.array(disputeSchema).optional(),
    /** Set if they ran in a clean checkout. `reason` says why there was no sandbox. */
    room: z.object({ confined: z.boolean(), reason: text.optional() }).optional(),
    /** Where they did not, the files that they saw and the changeset lacks. */
    beside: texts.optional(),
  }),
  /** The end of an attempt. A pass names the feature's tree with this task's work in it. */
  event("judged", {
    ...attempt,
    source: text as z.ZodType<Judge>,
    changeset: text,
    verdict: verdictSchema,
    accepted: text.optional(),
  }),
  /** A person's last word on a strict feature. Without `refusal`, this changeset may be committed. */
  event("confirmation", { ...decider, changeset: text, refusal: text.optional() }),
  /** The reviewed tree was changed from outside a task, so the final stages run again. */
  event("rewritten", { tree: text, by: text, files: texts }),
  event("warned", { message: text }),
  /** Lifecycle scripts. `crossed` is set once those at the start or end of a phase have let it pass. */
  event("scripts_ran", {
    event: text,
    results: z.array(checkResultSchema),
    crossed: z.object({ edge: z.enum(["pre", "post"]), name: text, ...z.object(attempt).partial().shape })
      .optional(),
  }),

  /** The feature's tree with its version settled. `version` is null if the project is left alone. */
  event("versioned", {
    tree: text,
    level: z.enum(["major", "minor", "patch"]),
    /** Set if a person or an agent named the level, which then outranks the plan's. */
    level_chosen: z.boolean(),
    previous: text.nullable(),
    version: text.nullable(),
    skipped: text.optional(),
    /** As the changelog was given it. */
    title: text.optional(),
    changes: z.array(dependencyChangeSchema),
  }),
  event("baselined", { dependencies: hashes }),
  event("deps_acknowledged", { by: text, changes: texts }),
  event("milestone", { name: text, artifacts: hashes }),

  event("parked", { park: askSchema, answers: z.number() }),
  /** `keeps_request` is set if an amendment waits that the feature was not parked for. */
  event("resumed", { by: text, answered: z.boolean(), keeps_request: z.boolean().optional() }),
  /** The surroundings failed, not the feature: the next run simply tries again. */
  event("stalled", { message: text }),
  /** With no commit, `reason` says why, and the task's work goes into the next one. */
  event("task_committed", { task: text, commit: text.nullable(), reason: text.optional() }),
  event("commit_refused", { output: text }),
  /** Names the content of the change, of every file of the chain, and of the journal before this line. */
  event("sealed", {
    changeset: text,
    /** `lines` is the hash of those added and removed, which a rebase leaves as they are. */
    changes: z.array(
      z.object({ path: text, from: text, to: text, mode: text.optional(), lines: text.optional() }),
    ),
    files: hashes,
    journal: text,
  }),
  event("committed", { commit: text.nullable() }),
  /** A quick task has passed in place, and no commit was asked for. */
  event("completed", { changeset: text }),
  event("abandoned", { by: text }),

  /** `url` is null while one is wanted and not yet open. */
  event("pull_request", { url: text.nullable() }),
  /** The checks on the merged tree. `commit` is null if they failed, and the branch stayed where it was. */
  event("landed", {
    by: text,
    onto: text,
    commit: text.nullable(),
    changeset: text,
    version: text.nullable(),
    results: z.array(checkResultSchema),
  }),
]);

export const EVENT_TYPES: ReadonlySet<string> = new Set(
  eventSchema.options.map(({ shape }) => shape.type.value),
);

export const entrySchema = z.intersection(z.object({ v: z.literal(FORMAT_VERSION), at: text }), eventSchema);

export type Event = z.infer<typeof eventSchema>;
export type Entry = z.infer<typeof entrySchema>;
export type EntryOf<Type extends Event["type"]> = Extract<Entry, { type: Type }>;
export type EventOf<Type extends Event["type"]> = Extract<Event, { type: Type }>;
export type Dispute = z.infer<typeof disputeSchema>;
export type TesterFiles = z.infer<typeof testsSchema>;
export type CheckResult = z.infer<typeof checkResultSchema>;
export type ProofResult = z.infer<typeof proofResultSchema>;
