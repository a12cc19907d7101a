// The Stop gate: it reports unfinished work and broken rules, and blocks only when it is asked to.
import type { Binding } from "../../engine/feature/binding.ts";
import { openActive, positionOf, rememberPosition } from "../../engine/harness/hooks.ts";
import { loadConfig } from "../../tools/project/config.ts";
import { hasRules } from "../../tools/project/has_rules.ts";
import { type Answer, keepWorking, tellPerson } from "./answers.ts";
import { listOf, type Payload } from "./payload.ts";

interface Report {
  text: string;
  /** Whether the model could put it right by going on. */
  isActionable: boolean;
}

export async function stop(payload: Payload, binding: Binding | undefined): Promise<Answer> {
  const { root, session, fields } = payload;
  if (binding?.session !== undefined && binding.session !== session) return undefined;
  const alive = listOf(fields.background_tasks).filter(({ type, status }) =>
    type === "subagent" && status === "running"
  )
    .map(({ id }) => String(id));
  const work = binding && await unfinishedWork(payload, alive);
  // The turn ends only to wait for them, and their files are half written.
  if (alive.length > 0) return undefined;

  const blocking = Deno.env.get("HARNESS_GATE_BLOCKING") === "1" || loadConfig(root).gates.stop_blocks;
  const failed = hasRules(root)
    ? await (await import("./rules.ts")).scoreAtStop(payload, blocking)
    : undefined;
  // While a feature is active, the main thread may not edit, so it could not mend a violation.
  const broken = failed === undefined ? undefined : { text: failed, isActionable: !binding };
  const reports = [work, broken].filter((report) => report !== undefined);
  if (reports.length === 0) return undefined;
  const text = reports.map(({ text }) => `agent-harness: ${text}`).join("\n\n");
  return blocking && reports.some(({ isActionable }) => isActionable) ? keepWorking(text) : tellPerson(text);
}

async function unfinishedWork(payload: Payload, alive: string[]): Promise<Report | undefined> {
  using active = await openActive(payload.root);
  if (!active) return undefined;
  // Over MCP the open calls are the host's own, and outlast its turn.
  const isHosted = active.binding.session === undefined;
  if (!isHosted) await (await import("./subagents.ts")).reapCalls(active, payload, alive);
  (await import("../../views/traces/background.ts")).handOver(payload.root, loadConfig(payload.root));
  await rememberPosition(active);
  const { feature, stage, step, waitsFor } = await positionOf(active);
  const isMovable = isHosted ? waitsFor !== "person" : waitsFor === "orchestrator";
  const next = isHosted ? "call harness_next" : "run: agent-harness next";
  return {
    text: `Feature ${feature} is unfinished, at stage ${stage}. Due: ${step}` +
      (isMovable ? `. To go on, ${next}` : ""),
    // A model that stops again after one reminder has met something that `next` cannot get past.
    isActionable: isMovable && payload.fields.stop_hook_active !== true,
  };
}
