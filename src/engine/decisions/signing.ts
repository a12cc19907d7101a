// What an approval puts on record, and how the documents have changed since.
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import { join } from "node:path";
import { parsePlan } from "../../core/documents/plan.ts";
import { sha256, signedParts } from "../../core/documents/signature.ts";
import { DRAFTS } from "../../core/chain.ts";
import type { EntryOf, EventOf } from "../../core/events.ts";
import {
  checksOf,
  type Facts,
  lapsedParts,
  pendingRequest,
  plannedTasks,
  setupOf,
} from "../../core/facts.ts";
import { unlessMissing } from "../../exec/system/files.ts";
import { substanceOf } from "../calls/slice.ts";
import type { Feature } from "../feature/feature.ts";

type Signing = Pick<
  EventOf<"approved">,
  "type" | "plan_hash" | "signature" | "relaxed" | "checks" | "setup" | "tasks"
>;

/** The part of an approval that says what is signed. The signed texts are kept, for showing later changes. */
export async function signingOf(feature: Feature, facts: Facts): Promise<Signing> {
  const plan = facts.chain.plan?.text ?? "";
  // The hash is of the file's bytes. A plan that is stored with its approval has no file yet, and a closed
  // feature's may be on another machine.
  const bytes = plan === feature.facts().chain.plan?.text &&
    unlessMissing(() => Deno.readFileSync(join(feature.folder, DRAFTS.planner)));
  for (const text of Object.values(signedParts(facts))) await feature.project.store.putBlob(feature.id, text);
  return {
    type: "approved",
    plan_hash: sha256(bytes || plan),
    signature: facts.signature,
    relaxed: relaxations(facts),
    checks: checksOf(facts),
    setup: setupOf(facts)?.command,
    tasks: Object.fromEntries(
      plannedTasks(facts).map((task) => [task.id, sha256(substanceOf(facts, task)).slice(0, 16)]),
    ),
  };
}

export async function signedText(
  { project, id }: Feature,
  approval: EntryOf<"approved"> | undefined,
  part: string,
): Promise<string> {
  return await project.store.getBlob(id, approval?.signature[part] ?? "") ?? "";
}

/** The facts with the plan that a pending amendment asks for. */
export function asRequested(facts: Facts): Facts {
  const request = facts.progress.closed ? undefined : pendingRequest(facts);
  return request ? { ...facts, chain: { ...facts.chain, plan: parsePlan(request.plan) } } : facts;
}

/** The hashes of all that `approve` would sign now, a pending amendment included. */
export function offeredSignature(facts: Facts): Facts["signature"] {
  return { ...facts.signature, amendment: sha256(pendingRequest(facts)?.plan ?? "") };
}

/** A unified diff of what `approve` would sign against what was signed last. */
export async function differenceFromSigned(feature: Feature, facts: Facts): Promise<string> {
  const request = pendingRequest(facts);
  const now: Record<string, string> = { ...signedParts(facts), ...request && { plan: request.plan } };
  const patches = [...new Set([...lapsedParts(facts), ...request ? ["plan"] : []])].map(async (part) => {
    const [before = "", after = ""] = [
      await signedText(feature, facts.progress.approval, part),
      now[part] ?? "",
    ]
      .map((text) => `${text.trimEnd()}\n`);
    const options = { context: 2, headerOptions: FILE_HEADERS_ONLY };
    return createTwoFilesPatch(
      `${part} as signed`,
      `${part} now`,
      before,
      after,
      undefined,
      undefined,
      options,
    );
  });
  return (await Promise.all(patches)).join("").trimEnd();
}

function relaxations(facts: Facts): string[] {
  const { requirements, gates, versioning } = facts.config;
  const switches = {
    "requirements.enabled": requirements.enabled,
    "requirements.require_coverage": requirements.require_coverage,
    "gates.commit_requires_version": gates.commit_requires_version,
    "versioning.require_major_dep_ack": versioning.require_major_dep_ack,
  };
  return [
    ...Object.entries(switches).filter(([, on]) => !on).map(([key]) => `${key} is off`),
    ...plannedTasks(facts).filter(({ testChanges }) => testChanges.length > 0)
      .map(({ id, testChanges }) => `Task ${id} may weaken the tests in ${testChanges.join(", ")}`),
  ];
}
