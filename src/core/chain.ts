// The documents of a feature that people read and edit, as parsed.

/** The task id of the whole change: its final checks, its review and any repair. */
export const INTEGRATION = "integration";

export const DRAFTS = {
  interviewer: "discovery.md",
  researcher: "context-pack.md",
  architect: "architecture.md",
  planner: "plan.md",
} as const;

export const OUTCOME_PAGE = "OUTCOME.md";
export const RUNS_FOLDER = "runs";

/** A role that writes one of the documents. */
export type Drafter = keyof typeof DRAFTS;

export interface Chain {
  discovery?: Discovery;
  contextPack?: string;
  architecture?: Architecture;
  plan?: Plan;
  /** Text by file name under `contracts/`. */
  contracts: Record<string, string>;
}

export interface Discovery {
  /** The document less its `## Escalation:` sections. */
  body: string;
  title: string;
  /** The interviewer's word that no research is needed. */
  isSmall: boolean;
  intent: string;
  missingSections: string[];
  criteria: Criterion[];
  repeatedCriteria: Criterion[];
  /** Items under "Open questions", and lines with a marker such as TBD. */
  openPoints: { line: number; text: string; asked: boolean }[];
  /** Each `## Escalation:` section, whole. */
  answers: string[];
}

export interface Criterion {
  id: string;
  text: string;
  line: number;
}

export interface Architecture {
  text: string;
  /** The name of each approach that is weighed. */
  alternatives: string[];
  /** Empty if it makes none. */
  recommendation: string;
  /** The document less the alternatives: what is to be built. */
  design: string;
}

export interface Plan {
  text: string;
  tasks: Task[];
  proofs: Proof[];
  /** Commands by name. They join the project's checks, and on the quick track they are all there is. */
  checks: Record<string, string>;
  /** What could not be read. */
  problems: Problem[];
}

export interface Task {
  id: string;
  agent: string | null;
  footprint: string[];
  /** Paths inside the footprint that it may not change, and text that its commands may not hold. */
  forbidden: string[];
  forbiddenCommands: string[];
  /** The files in which it may delete or skip tests, or change how the checks run them. */
  testChanges: string[];
  /** Set if it may not touch a test file at all. */
  freezesTests: boolean;
  model?: string;
  reviewerModel?: string;
  /** Commands by name. For this task alone they join the other checks, and win by name. */
  checks: Record<string, string>;
  produces: string[];
  consumes: string[];
  satisfies: string[];
  estimate: number | undefined;
  /** The task block alone, and the block with the prose around it. */
  block: string;
  entry: string;
  /** The title of its section, if it has one to itself. */
  heading?: string;
  /** The line of the block, and of each key in it. */
  line: number;
  keyLines: Record<string, number>;
}

/** How some criteria are shown to hold. `new` tests must fail on the base, and `preserved` ones pass there. */
export interface Proof {
  criteria: string[];
  kind: "new" | "preserved" | "review";
  /** The name of an approved check, and what is added to its command. */
  check: string;
  args: string[];
  tests: string[];
  line: number;
}

export interface Problem {
  /** R1 to R4 can be forced at approval; the others cannot. */
  rule: "R1" | "R2" | "R3" | "R4" | "architecture" | "plan" | "size";
  file: string;
  line?: number;
  message: string;
}

export function describeProblem({ rule, file, line, message }: Problem, folder = ""): string {
  return `${folder}${file}${line ? `:${line}` : ""}: ${message} [${rule}]`;
}

export function chainFolder(feature: string): string {
  return `specs/${feature}/`;
}

/** Where a feature is committed: to the branch that was `chosen` for it, or else to one named after it. */
export function branchOf(feature: string, chosen: string | undefined): string {
  return chosen ?? `feature/${feature}`;
}

export function recordPath(feature: string): string {
  return `specs/${feature}.intoto.jsonl`;
}

/** The feature whose record this is. A release may have committed it as a journal in the feature's folder. */
export function featureRecordedAt(path: string): string | undefined {
  return /^specs\/([^/]+)(?:\.intoto|\/journal)\.jsonl$/.exec(path)?.[1];
}
