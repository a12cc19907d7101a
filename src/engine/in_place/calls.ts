// An agent's call in place, from its dispatch to its judgement. A wave is judged once its last call has ended.
import { join } from "node:path";
import { warningsOf } from "../../core/breaker.ts";
import type { Event } from "../../core/events.ts";
import type { AgentStep } from "../../core/stages/stage.ts";
import { TESTERS_PATTERNS } from "../../core/test_files.ts";
import type { Usage } from "../../core/usage.ts";
import { writerFor } from "../../core/writer.ts";
import { readText, remove, writeAtomic } from "../../exec/system/files.ts";
import { assign, type Assignment } from "../calls/assignment.ts";
import { recordCallStart } from "../calls/call_meter.ts";
import { type Submission, submit } from "../calls/submit.ts";
import { inPlaceDir, type OpenCall, runningCalls } from "../feature/binding.ts";
import { leftoversInCheckout } from "../workspaces/leftovers.ts";
import type { Active } from "./active.ts";
import { type Author, shareOut, strayNotice } from "./shares.ts";
import { hideTests } from "./tester.ts";

/** Who makes the call, in the client's own names. */
export interface Caller extends Pick<OpenCall, "ticket" | "agentType"> {
  provider: string;
  model?: string;
}

export interface Ending {
  outcome: Submission["outcome"];
  usage?: Usage | null;
  model?: string;
  /** The tools that the agent called, with the command of each that ran one. */
  tools?: { name: string; command?: string; began?: string }[];
}

interface CallRecord {
  assignment: Assignment;
  ending?: Ending;
}

export function isSameStep(a: AgentStep, b: AgentStep): boolean {
  return a.role === b.role && a.task === b.task;
}

export async function prepareCall(active: Active, step: AgentStep): Promise<Assignment> {
  const assignment = await assign(active.feature, step, await active.checkout());
  const notice = step.kind === "implement"
    ? await strayNotice(active.feature, step.task, assignment.shown)
    : "";
  return { ...assignment, prompt: assignment.prompt + notice };
}

export async function startCall(
  active: Active,
  assignment: Assignment,
  { provider, model, ...names }: Caller,
): Promise<OpenCall> {
  const { step, step: { role, task }, attempt, skills } = assignment;
  const { session, calls, offered } = active.binding;
  const call = await recordCallStart(active.feature, {
    role,
    task,
    attempt,
    provider,
    model,
    skills,
    session,
  });
  writeRecord(active, call, { assignment });
  const facts = active.feature.facts();
  const writer = step.kind === "implement"
    ? writerFor(facts, step.task)
    : { task: step.task, ...step.kind === "test" && { patterns: TESTERS_PATTERNS } };
  const open = { call, step, ...writer, ...names };
  active.update({ calls: [...calls, open], offered: offered.filter((other) => !isSameStep(other, step)) });
  return open;
}

export function assignmentOf(active: Active, { call }: OpenCall): Assignment {
  return readRecord(active, call).assignment;
}

export function amendCall(active: Active, call: string, changes: Partial<OpenCall>): void {
  active.update({
    calls: active.binding.calls.map((open) => open.call === call ? { ...open, ...changes } : open),
  });
}

/** A call ends once: a second report of the same end changes nothing. */
export async function endCall(active: Active, call: string, ending: Ending): Promise<void> {
  if (!runningCalls(active.binding).some((open) => open.call === call)) return;
  const { usage, tools = [] } = ending;
  writeRecord(active, call, { ...readRecord(active, call), ending });
  amendCall(active, call, { hasEnded: true });
  await active.feature.record(
    ...tools.map(({ name, began }): Event => ({ type: "tool_called", call, name, began })),
    ...usage ? [{ type: "call_used", call, usage } as const] : [],
  );
  await judgeWave(active);
}

/** Ends the calls that will never report back. Their work is kept, and no attempt is spent. */
export async function dropCalls(active: Active): Promise<void> {
  for (const { call } of runningCalls(active.binding)) {
    await endCall(active, call, { outcome: { kind: "interrupted" } });
  }
  await judgeWave(active);
}

/** Does nothing while a call is running. It can be repeated after a crash. */
export async function judgeWave(active: Active): Promise<void> {
  const { feature, binding: { calls } } = active;
  if (calls.length === 0 || runningCalls(active.binding).length > 0) return;
  const wave = calls.map(({ call }) => ({ call, ...readRecord(active, call) }));
  const authors = wave.map(({ assignment, ending }): Author => ({
    assignment,
    commands: ending?.tools?.flatMap(({ command }) => command ?? []),
  }));
  const known = warningsOf(feature.facts());
  const checkout = await active.checkout();
  const trees = await shareOut(checkout, authors);
  for (const [index, { call, assignment, ending }] of wave.entries()) {
    if (!ending || feature.facts().progress.calls.get(call)?.ended) continue;
    const { outcome, usage = null, model } = ending;
    const ended = { type: "call_ended", call, outcome: outcome.kind, usage, model } as const;
    const { step } = assignment;
    const leftovers = step.kind === "implement" ? await leftoversInCheckout(checkout, step.task) : undefined;
    await submit(feature, assignment, { outcome, tree: trees[index] ?? assignment.shown, leftovers, ended });
  }
  for (const { assignment: { step, shown } } of wave) {
    if (step.kind === "test") await hideTests(checkout, shown);
  }
  active.update({ calls: [] });
  for (const { call } of calls) remove(recordPath(active, call));
  await feature.update((facts) =>
    [...warningsOf(facts)].filter(([kind]) => !known.has(kind)).map(([, message]) => ({
      type: "warned",
      message,
    }))
  );
}

function readRecord(active: Active, call: string): CallRecord {
  return JSON.parse(readText(recordPath(active, call)) ?? "");
}

function writeRecord(active: Active, call: string, record: CallRecord): void {
  writeAtomic(recordPath(active, call), JSON.stringify(record));
}

function recordPath({ feature }: Active, call: string): string {
  return join(inPlaceDir(feature.dir), `call-${call}.json`);
}
