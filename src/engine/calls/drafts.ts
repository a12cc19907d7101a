// Validates what a drafting role returned, and stores it in the chain. Agents never write there themselves.
import { describeProblem, type Drafter, DRAFTS, type Problem } from "../../core/chain.ts";
import { parseArchitecture } from "../../core/documents/architecture.ts";
import { parseDiscovery } from "../../core/documents/discovery.ts";
import { parsePlan } from "../../core/documents/plan.ts";
import { withChecksOf } from "../../core/documents/plan_edits.ts";
import { documentIn, type Parsed, planIn } from "../../core/documents/replies.ts";
import type { Event } from "../../core/events.ts";
import type { Facts } from "../../core/facts.ts";
import { FILE_LIMITS } from "../../core/limits.ts";
import {
  architectureProblems,
  contextProblems,
  coverageProblems,
  planProblems,
  structureProblems,
} from "../../core/requirements.ts";
import { countBytes } from "../../core/text.ts";
import type { DocumentEdits } from "../../store/document_files.ts";
import { CONTRACTS } from "../../store/documents.ts";
import { allProofProblems } from "../evidence/proofs.ts";
import type { Feature } from "../feature/feature.ts";

type Reader = (
  reply: string,
  facts: Facts,
  feature: Feature,
) => Parsed<DocumentEdits> | Promise<Parsed<DocumentEdits>>;

const READERS: Record<Drafter, Reader> = {
  interviewer: discovery,
  researcher: contextPack,
  architect: architecture,
  planner: plan,
};

/** Returns what is wrong with the reply; nothing if it was stored. The lines `beside` it go in the same write. */
export async function storeDraft(
  feature: Feature,
  role: Drafter,
  reply: string,
  beside = (_: Facts): Event[] => [],
): Promise<string[]> {
  if (reply.trim() === "") return [`The reply is empty: it must be the whole of ${DRAFTS[role]}`];
  if (reply.includes("\0")) return ["The reply is not text"];
  if (countBytes(reply) > FILE_LIMITS.document.bytes / 2) return ["The reply is over the limit of 500 KB"];
  const read = await READERS[role](reply, (await feature.refresh()).facts(), feature);
  if (read.problems) return read.problems;
  await feature.update(
    async () => [...await feature.asEvents(read.value), ...beside(feature.factsWith(read.value))],
  );
  return [];
}

function discovery(reply: string, { chain, config }: Facts): Parsed<DocumentEdits> {
  // Answers are a person's words: the model's copy of them is dropped, and the originals are kept.
  const text = `${
    [parseDiscovery(documentIn(reply)).body, ...chain.discovery?.answers ?? []].join("\n\n")
  }\n`;
  const draft = parseDiscovery(text);
  // A draft that stops to ask cannot be whole yet.
  const problems = draft.openPoints.some(({ asked }) => asked) ? [] : structureProblems(draft, config);
  return unless(problems, [[DRAFTS.interviewer, text]]);
}

function contextPack(reply: string, { config }: Facts): Parsed<DocumentEdits> {
  const text = documentIn(reply);
  return unless(contextProblems(text, config), [[DRAFTS.researcher, text]]);
}

function architecture(reply: string, { config }: Facts): Parsed<DocumentEdits> {
  const text = documentIn(reply);
  return unless(architectureProblems(parseArchitecture(text), config), [[DRAFTS.architect, text]]);
}

async function plan(reply: string, facts: Facts, feature: Feature): Promise<Parsed<DocumentEdits>> {
  const { chain: { discovery }, config } = facts;
  const parts = planIn(reply);
  if (parts.problems) return parts;
  // Checks are shell commands, so they never come from a planner. Those that a person added are kept.
  const plan = withChecksOf(parsePlan(parts.value.plan), facts.chain.plan);
  const problems = [
    ...planProblems(plan, config),
    ...await allProofProblems(feature, { ...facts, chain: { ...facts.chain, plan } }),
    ...discovery && plan.tasks.length > 0 ? coverageProblems(discovery, plan, config) : [],
  ];
  const contracts: DocumentEdits = Object.entries(parts.value.contracts).map((
    [name, text],
  ) => [CONTRACTS + name, text]);
  // A revision that restates no contract leaves them as they are.
  const outdated = contracts.length > 0
    ? [...feature.documents().keys()].filter((name) => name.startsWith(CONTRACTS))
    : [];
  // The plan goes last: once it is there, the stage counts as done.
  return unless(problems, [
    ...outdated.map((name): DocumentEdits[number] => [name, undefined]),
    ...contracts,
    [DRAFTS.planner, plan.text],
  ]);
}

function unless(problems: Problem[], value: DocumentEdits): Parsed<DocumentEdits> {
  return problems.length > 0 ? { problems: problems.map((problem) => describeProblem(problem)) } : { value };
}
