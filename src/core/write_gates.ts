// The gates on one write. They run before every edit, so they take plain values and import no library.
import { chainFolder, DRAFTS } from "./chain.ts";
import { hint, RUN } from "./hint.ts";
import type { Refusal } from "./refusal.ts";

/** What sets the gates, as against what records their results. */
const POLICY =
  /^(?:harness\.config\.json|\.harness\/(?:rules\.toml|signers|(?:hooks|skills|validators)\/.*)|\.claude\/(?:settings(?:\.local)?\.json|agent-harness\.json|agents\/.*))$/i;
const RECORDS = /^(?:\.git(?:\/|$)|specs\/_(?:active|queue|answers)\.json$)/i;

export function isPolicyFile(path: string): boolean {
  return POLICY.test(path);
}

/** Whether this is one of the documents that a person may edit, at the price of the approval. */
export function isDocument(feature: string, path: string): boolean {
  const name = path.startsWith(chainFolder(feature)) ? path.slice(chainFolder(feature).length) : "";
  return name === DRAFTS.interviewer || name === DRAFTS.architect || name === DRAFTS.planner ||
    name.startsWith("contracts/");
}

/** No agent writes the chain, the ledgers or the policy, whatever its footprint. `path` is from the root. */
export function controlGate(feature: string, path: string): Refusal | undefined {
  if (isPolicyFile(path)) {
    const next = "tell the user what you would change in it, and leave the edit to them";
    return { rule: "control", evidence: `${path} sets the gates, so no agent may change it`, next };
  }
  const inChain = `${path}/`.toLowerCase().startsWith(chainFolder(feature).toLowerCase());
  if (!inChain && !RECORDS.test(path)) return undefined;
  return {
    rule: "control",
    evidence: `No agent writes ${path}: the harness stores documents and verdicts from its agents' replies`,
    next: hint`if you are a subagent, put it in your reply; otherwise run ${RUN.next}`,
  };
}

export interface Writer {
  task?: string;
  /** Its footprint, by `patternsOf`. Absent for a role that only reads. */
  patterns?: string[];
  forbiddenCommands?: string[];
}

export function commandGate(writers: readonly Writer[], script: string): Refusal | undefined {
  const banned = writers.flatMap((writer) => writer.forbiddenCommands ?? []).find((text) =>
    script.includes(text)
  );
  if (banned === undefined) return undefined;
  return { rule: "command", evidence: `This task may not run \`${banned}\``, next: "do the task without it" };
}

/** `writers` holds the calls that this write may belong to: one as a rule, and none for the orchestrator. */
export function footprintGate(writers: readonly Writer[], path: string): Refusal | undefined {
  const patterns = writers.flatMap((writer) => writer.patterns ?? []);
  if (patterns.some((pattern) => new RegExp(pattern).test(path.normalize("NFC")))) return undefined;
  const rule = "footprint";
  if (writers.length === 0) {
    const evidence = `While a feature is active only a dispatched developer edits ${path}`;
    return { rule, evidence, next: RUN.next };
  }
  if (patterns.length === 0) {
    return { rule, evidence: `Your role only reads, so it may not edit ${path}`, next: "give your reply" };
  }
  if (writers.every(({ task }) => task === undefined)) {
    return { rule, evidence: `A tester only adds test files, and ${path} is none`, next: "do without it" };
  }
  return {
    rule,
    evidence: `${path} is outside the footprint of task ${writers.map(({ task }) => task).join(" or ")}`,
    next: "do the task without this file, and do not write it through the shell; if that cannot be done, " +
      "stop, and end your reply with the line WIDEN: <each path that you need>",
  };
}

export const ANYWHERE: string[] = ["^"];
