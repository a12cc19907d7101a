// All that a destination is owed for one feature: finished spans and, for Langfuse, scores and dataset items.
import { type Facts, tasksIn } from "../../core/facts.ts";
import type { Incident } from "../../core/incidents.ts";
import { describeFinding } from "../../core/verdict.ts";
import type { Destination, Environment } from "./destinations.ts";
import { encodeSpan } from "./otlp.ts";
import { classLabel, type Score, type Span, stableId, type Trace } from "./span.ts";

/** Each has its own endpoint and its own rate limit, so one that is held up does not hold up the others. */
export const LANES = ["span", "score", "dataset item"] as const;
export type Lane = typeof LANES[number];

export type Counts = Record<Lane, number>;

export function countLanes(parcels: { lane: Lane }[]): Counts {
  const counts = { "span": 0, "score": 0, "dataset item": 0 };
  for (const { lane } of parcels) counts[lane]++;
  return counts;
}

export function totalOf(counts: Counts): number {
  return LANES.reduce((total, lane) => total + counts[lane], 0);
}

export interface Parcel {
  lane: Lane;
  /** What its receipt is kept under. */
  key: string;
  /** When it came to be, in epoch milliseconds. */
  at: number;
  /** Its JSON, which is made only if it has to be sent. */
  pack(): Promise<string>;
}

export interface Source {
  facts: Facts;
  trace: Trace;
  incidents: Incident[];
  /** Content as it may leave the machine, if it may. */
  disclose(text: string | undefined): Promise<string | undefined>;
  /** The prompt and reply of a call, if they were kept. */
  transcriptOf(call: string): { prompt: string; reply?: string } | undefined;
}

export function parcelsOf(source: Source, to: Destination, dataset: string, env: Environment): Parcel[] {
  const { trace, incidents } = source;
  const ended = new Map(trace.spans.filter(({ end }) => end !== undefined).map((span) => [span.id, span]));
  const spans = [...ended.values()].map((span) =>
    parcel(
      "span",
      span.id,
      span.end,
      async () => encodeSpan(await disclosed(span, source), trace, to.kind, env),
    )
  );
  if (!to.apiUrl) return spans;
  const scores = trace.scores.map((score) => {
    const id = stableId(32, trace.id, score.task ?? score.span, score.name);
    return parcel(
      "score",
      `${id} ${score.span}`,
      ended.get(score.span)?.end,
      () => ({ id, ...encodeScore(score, trace, env) }),
    );
  });
  const items = incidents.map((incident) => {
    const id = stableId(32, trace.id, incident.name);
    // An item is an upsert, so it goes again under the same id once there is more to say.
    const key = `${id} ${incident.attempts} ${incident.resolution}`;
    const encode = async (): Promise<object> => ({
      id,
      datasetName: dataset,
      ...await encodeItem(incident, source),
    });
    return parcel("dataset item", key, Date.parse(source.facts.progress.updatedAt), encode);
  });
  return [...spans, ...scores, ...items];
}

function parcel(lane: Lane, key: string, at: number | undefined, encode: () => object): Parcel {
  return { lane, key, at: at ?? 0, pack: async () => JSON.stringify(await encode()) };
}

async function disclosed(span: Span, { disclose, transcriptOf }: Source): Promise<Span> {
  const kept = span.kind === "call" ? transcriptOf(String(span.attributes.call)) : undefined;
  return {
    ...span,
    input: await disclose(kept?.prompt ?? span.input),
    output: await disclose(kept?.reply ?? span.output),
  };
}

function encodeScore({ span, name, value }: Score, trace: Trace, env: Environment): object {
  return {
    traceId: trace.id,
    observationId: span,
    name,
    value: typeof value === "boolean" ? Number(value) : value,
    dataType: typeof value === "boolean" ? "BOOLEAN" : typeof value === "number" ? "NUMERIC" : "CATEGORICAL",
    environment: env.LANGFUSE_TRACING_ENVIRONMENT || undefined,
  };
}

async function encodeItem(incident: Incident, { facts, trace, disclose }: Source): Promise<object> {
  const { name, kind, task, attempts, resolution, verdict, park } = incident;
  const failure_class = classLabel(incident.failure_class);
  const { base, opened } = facts.progress;
  const entries = task ? tasksIn(facts, task).map(({ entry }) => entry) : [];
  return {
    sourceTraceId: trace.id,
    input: {
      feature: facts.id,
      task,
      base: base.commit,
      request: await disclose(opened.description),
      plan: await disclose(entries.join("\n\n")),
    },
    expectedOutput: {
      status: kind === "review" ? "fail" : "escalated",
      failure_class,
      findings: await disclose(verdict?.findings.map(describeFinding).join("\n")),
      question: await disclose(park?.question),
    },
    metadata: {
      case: `${facts.id}/${name}`,
      kind,
      failure_class,
      attempts,
      resolution,
      reasons: park?.reasons,
    },
  };
}
