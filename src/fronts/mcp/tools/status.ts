// Where a feature stands, for the tools that only look.
import { z } from "zod";
import { checksOf, pendingRequest, plannedTasks } from "../../../core/facts.ts";
import { describeScope } from "../../../core/terms.ts";
import type { Harness } from "../../../engine/harness/harness.ts";
import { list } from "../../../engine/harness/pure.ts";
import { featureDetail } from "../../shared/status_text.ts";
import { threadId, type Tool, tool } from "../tool.ts";

const standingSchema = z.object({
  feature: z.object({
    thread_id: z.string(),
    active: z.boolean(),
    request: z.string(),
    track: z.string(),
    status: z.string(),
    stage: z.string(),
    commit: z.string().nullable(),
    tasks: z.array(z.object({ id: z.string(), status: z.string(), attempts: z.number() })),
    scope: z.array(z.string()),
    checks: z.array(z.string()),
    amendments: z.array(z.string()),
    /** What an amendment would loosen, while it waits for the user. */
    requested: z.array(z.string()),
    self_reported_notes: z.array(z.string()),
    question: z.string().nullable(),
  }).nullable(),
  text: z.string(),
});

const NOTES_SHOWN = 10;

export const STATUS_TOOLS: Tool[] = Object.entries({
  harness_status: "Show where a feature stands; by default the active one.",
  harness_read: "Show a task's contract, amendments, notes and status; by default the active one's.",
}).map(([name, description]) =>
  tool({
    name,
    description,
    effect: "reads",
    input: { thread_id: threadId.optional() },
    output: standingSchema,
    run: ({ thread_id }, { harness }) => standingOf(harness, thread_id),
  })
);

async function standingOf(harness: Harness, named?: string): Promise<z.infer<typeof standingSchema>> {
  const active = (await harness.activeFeature())?.id;
  const id = named ?? active;
  if (id === undefined) return { feature: null, text: "No feature is active in this checkout." };
  const [status, stored] = [await harness.readStatus(id), await harness.look(id)];
  const facts = stored.facts();
  const notes = stored.entries().filter((entry) => entry.type === "noted");
  const feature = {
    thread_id: id,
    active: id === active && !facts.progress.closed,
    request: status.description,
    track: status.track,
    status: status.status,
    stage: status.stage,
    commit: status.commit,
    tasks: status.tasks.map(({ id, status, attempts }) => ({ id, status, attempts })),
    scope: plannedTasks(facts).map(describeScope),
    checks: checksOf(facts).map(({ command }) => command),
    amendments: facts.progress.amendments.map(({ reason }) => reason),
    requested: pendingRequest(facts)?.loosens ?? [],
    self_reported_notes: notes.slice(-NOTES_SHOWN).map(({ text }) => text),
    question: status.question?.question ?? null,
  };
  const lists = Object.entries({
    "May change": feature.scope,
    "Checks": feature.checks,
    "Amendments": feature.amendments,
    "An amendment waits for the user (harness_decide). It": feature.requested,
    "Notes, self-reported": feature.self_reported_notes,
  }).flatMap(([title, items]) => items.length > 0 ? `${title}\n${list(items)}` : []);
  const next = facts.progress.closed ? status.next : `harness_next with thread_id "${id}"`;
  return { feature, text: [featureDetail({ ...status, next }, ""), ...lists].join("\n\n") };
}
