// A trace as the harness holds it, before it is drawn or encoded.
import { sha256 } from "../../core/documents/signature.ts";
import type { Usage } from "../../core/usage.ts";

export interface Trace {
  id: string;
  feature: string;
  track: string;
  /** The root first, and every parent before its children. */
  spans: Span[];
  scores: Score[];
}

export type SpanKind =
  | "feature"
  | "stage"
  | "task"
  | "call"
  | "tool"
  | "check"
  | "verdict"
  | "gate"
  | "event";

export interface Span {
  id: string;
  parent?: string;
  kind: SpanKind;
  name: string;
  /** Epoch milliseconds. A span with no end is still going, and cannot be exported yet. */
  start: number;
  end?: number;
  level?: "warning" | "error";
  /** A few words of the harness's own, such as a rule or a failure class. Never content. */
  status?: string;
  /** The client's session, for work that was done in place. */
  session?: string;
  attributes: Attributes;
  model?: string;
  usage?: Usage;
  /** Content: what people, agents and checks wrote. It leaves the machine only if the audit level allows. */
  input?: string;
  output?: string;
}

export type Attributes = Record<string, string | number | boolean | null | undefined>;

export interface Score {
  /** The span that it is about. */
  span: string;
  /** Set if the score is the task's. A task that is reopened has several spans, and still one such score. */
  task?: string;
  name: string;
  value: number | boolean | string;
}

/** The same parts always give the same id, so deriving a trace again never makes a second one. */
export function stableId(digits: 16 | 32, ...parts: (string | number)[]): string {
  return sha256(JSON.stringify(parts)).slice(0, digits);
}

/** A failure class is exported at every audit level, so one that a reviewer made into prose goes as `other`. */
export function classLabel(failureClass: string | null | undefined): string | undefined {
  return failureClass?.replace(/^(?![\w-]{1,40}$).*/s, "other");
}
