// Signing a plan, sending it back, and showing what has changed since it was signed.
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import { join } from "node:path";
import { sha256, signedParts } from "../artifacts/signature.ts";
import { defaultBudget } from "../core/budget.ts";
import { chainFolder, describeProblem, DRAFTS } from "../core/chain.ts";
import { HarnessError } from "../core/error.ts";
import type { Event, EventOf } from "../core/events.ts";
import { checksOf, currentGraph, type Facts, lapsedParts } from "../core/facts.ts";
import { noChecks } from "../core/questions.ts";
import { chainProblems, isForceable } from "../core/requirements.ts";
import { readText, writeAtomic } from "../system/files.ts";
import { assertOpen, resumption, usableText } from "./decisions.ts";
import type { Feature } from "./feature.ts";
import { syncLedgers } from "./ledgers.ts";
import { currentUser } from "./project.ts";
import { schedule } from "./schedule.ts";

export interface ApproveOptions {
  by?: string;
  budget?: number;
  maxCostUsd?: number;
  /** Overrides the requirements gate, and logs what it overrode. */
  force?: boolean;
  /** Set when no person looked. */
  auto?: boolean;
  /** The signature of what the person was shown. Approval is refused if that has changed since. */
  shown?: Facts["signature"];
}

export async function approve(feature: Feature, options: ApproveOptions = {}): Promise<Facts> {
  const { auto = false, by = auto ? "auto-approve" : currentUser(), shown = feature.facts().signature } =
    options;
  overriddenProblems(feature.facts(), options.force);
  if (!currentGraph(feature.facts())) await schedule(feature);
  const approved = feature.update((facts): Event[] => {
    const changed = Object.keys(shown).filter((part) => shown[part] !== facts.signature[part]);
    if (changed.length > 0) {
      throw new HarnessError("refusal", `Changed while you were deciding: ${changed.join(", ")}`, {
        hint: `Look again: agent-harness status ${facts.id}`,
      });
    }
    const approval: EventOf<"approved"> = {
      type: "approved",
      by,
      auto,
      plan_hash: sha256(Deno.readFileSync(join(feature.folder, DRAFTS.planner))),
      signature: facts.signature,
      ...options.budget === undefined
        ? defaultBudget(facts, auto)
        : { budget: options.budget, budget_chosen: true },
      max_cost_usd: options.maxCostUsd ?? facts.progress.approval?.max_cost_usd ?? null,
      forced: overriddenProblems(facts, options.force),
    };
    for (const text of Object.values(signedParts(facts))) {
      writeAtomic(signedText(feature, sha256(text)), text);
    }
    return [approval, ...facts.progress.parked ? resumption(facts, by) : []];
  });
  syncLedgers(feature);
  return approved;
}

/** Sends the plan back to the planner with this feedback. */
export function reject(feature: Feature, feedback: string, by: string = currentUser()): void {
  const text = usableText(feedback, `agent-harness reject ${feature.id} "<what to change>"`);
  feature.update((facts) => {
    assertOpen(facts);
    if (!facts.chain.plan) {
      throw new HarnessError("refusal", `Feature ${facts.id} has no plan to reject yet`, {
        hint: `See: agent-harness status ${facts.id}`,
      });
    }
    return [{ type: "rejected", by, feedback: text }, ...resumption(facts, by)];
  });
  syncLedgers(feature);
}

/** A unified diff of each signed part that has changed since the last approval. */
export function differenceFromSigned(feature: Feature, facts: Facts): string {
  const now: Record<string, string> = signedParts(facts);
  return lapsedParts(facts).map((part) => {
    const signed = readText(signedText(feature, facts.progress.approval?.signature[part] ?? "")) ?? "";
    const [before, after] = [signed, now[part] ?? ""].map((text) => `${text.trimEnd()}\n`);
    return createTwoFilesPatch(
      `${part} as signed`,
      `${part} now`,
      before ?? "",
      after ?? "",
      undefined,
      undefined,
      {
        context: 2,
        headerOptions: FILE_HEADERS_ONLY,
      },
    );
  }).join("").trimEnd();
}

function signedText({ dir }: Feature, hash: string): string {
  return join(dir, "signed", `${hash}.txt`);
}

/** Throws unless the plan may be signed. Returns the problems that signing it overrides. */
function overriddenProblems(facts: Facts, force = false): string[] {
  assertOpen(facts);
  const { id, chain, config } = facts;
  const problems = chainProblems(chain, config);
  const described = problems.map((problem) => describeProblem(problem, chainFolder(id)));
  const forceable = problems.every(isForceable);
  if (problems.length > 0 && !(force && forceable)) {
    const override = forceable
      ? `; or override them, on the record: agent-harness approve ${id} --force`
      : "";
    throw new HarnessError("refusal", [`Cannot approve ${id}:`, ...described].join("\n  "), {
      hint: chain.plan
        ? `Correct these, then approve again${override}`
        : "Have it planned first: agent-harness loop",
    });
  }
  if (checksOf(facts).length > 0) return described;
  const { evidence, next } = noChecks(facts);
  throw new HarnessError("refusal", `Cannot approve ${id}: ${evidence[0]}`, { hint: next });
}
