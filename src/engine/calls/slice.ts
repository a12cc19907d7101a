// Which criteria, contracts and context belong to one task.
import type { AgentName } from "../../agents/prompts.ts";
import { outline, textWithout } from "../../core/documents/markdown.ts";
import { INTEGRATION, type Task } from "../../core/chain.ts";
import { type Facts, tasksIn } from "../../core/facts.ts";
import { describeProof, runnableProofs } from "../../core/proofs.ts";

const AREAS = ["database", "frontend", "backend"] as const;
type Area = typeof AREAS[number];

export function specialistFor(facts: Facts, task: string): AgentName {
  const [area, ...others] = areasOf(facts, task);
  return `specialist-${area && others.length === 0 ? area : "backend"}`;
}

export function criteriaFor(facts: Facts, task: string): string[] {
  const own = new Set(tasksIn(facts, task).flatMap(({ satisfies }) => satisfies));
  return (facts.chain.discovery?.criteria ?? []).filter(({ id }) => task === INTEGRATION || own.has(id))
    .map(({ id, text }) => `${id}: ${text}`);
}

export function proofsFor(facts: Facts, task: string): string[] {
  const own = new Set(tasksIn(facts, task).flatMap(({ satisfies }) => satisfies));
  return runnableProofs(facts).filter(({ criteria }) => criteria.some((id) => own.has(id)))
    .map((proof) => `${proof.criteria.join(", ")}: ${describeProof(proof)}`);
}

/** The plan's words for a task. Its blocks are for the harness, and a prompt has their sense in other sections. */
export function proseOf(task: Task | undefined): string {
  const entry = outline(task?.entry ?? "");
  const blocks = entry.fences.filter(({ info }) => /^(?:task|proof|checks)$/i.test(info));
  return textWithout(entry, blocks).replace(/\nVERSION-IMPACT:.*\n|\n#+ Proofs\s*$/g, "");
}

/** What the task is asked to do, less how it is bounded and scheduled. */
export function substanceOf(facts: Facts, { id, entry, checks }: Task): string {
  const prose = entry.replace(/^[ \t]*(`{3,})\s*(?:task|proof|checks)\b.*?\1/gims, "");
  return [prose, ...criteriaFor(facts, id), ...contractsFor(facts, id).flat(), ...Object.values(checks)].join(
    " ",
  ).replace(/\s+/g, " ");
}

/** A file belongs to the contract that it is named for, or else to those it mentions, or else to them all. */
export function contractsFor(facts: Facts, task: string): [name: string, text: string][] {
  const namesIn = (id: string): string[] =>
    tasksIn(facts, id).flatMap(({ produces, consumes }) => [...produces, ...consumes]);
  const [own, all] = [namesIn(task), namesIn(INTEGRATION)];
  return Object.entries(facts.chain.contracts).filter(([file, text]) => {
    const stem = file.replace(/\.[^.]*$/, "").toLowerCase();
    const named = all.filter((name) => name.toLowerCase() === stem);
    const owners = named.length > 0 ? named : all.filter((name) => text.includes(name));
    return owners.length === 0 || owners.some((name) => own.includes(name));
  });
}

/** The context pack less the `Area:` sections that are another specialist's. */
export function contextFor(facts: Facts, task: string): string {
  const own = areasOf(facts, task);
  const pack = outline(facts.chain.contextPack ?? "");
  const foreign = pack.sections.filter(({ title }) => {
    const named = /^\W*area\b/i.test(title) ? AREAS.filter((area) => title.toLowerCase().includes(area)) : [];
    return named.length > 0 && !named.some((area) => own.includes(area));
  });
  return textWithout(pack, foreign);
}

function areasOf(facts: Facts, task: string): Area[] {
  const areas = tasksIn(facts, task).map(({ agent }) =>
    AREAS.find((area) => agent?.toLowerCase().includes(area))
  );
  return [...new Set(areas.map((area) => area ?? "backend"))];
}
