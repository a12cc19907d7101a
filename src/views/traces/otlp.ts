// Spans in OTLP's JSON encoding, with the attributes that Langfuse reads and OpenTelemetry's own for the rest.
import type { Usage } from "../../core/usage.ts";
import { VERSION } from "../../exec/system/self.ts";
import { type Destination, type Environment, parsePairs } from "./destinations.ts";
import type { Attributes, Span, SpanKind, Trace } from "./span.ts";

const NAME = "agent-harness";
const INTERNAL = 1;
const STATUS_ERROR = 2;

const OBSERVATION_TYPES: Record<SpanKind, string> = {
  feature: "agent",
  stage: "chain",
  task: "span",
  call: "generation",
  tool: "tool",
  check: "span",
  verdict: "evaluator",
  gate: "guardrail",
  event: "event",
};

export function encodeSpan(span: Span, trace: Trace, to: Destination["kind"], env: Environment): object {
  const metadata = Object.entries({ kind: span.kind, ...span.attributes });
  return {
    traceId: trace.id,
    spanId: span.id,
    parentSpanId: span.parent,
    name: nameOf(span),
    kind: INTERNAL,
    startTimeUnixNano: `${span.start}000000`,
    endTimeUnixNano: `${span.end}000000`,
    status: span.level === "error" ? { code: STATUS_ERROR, message: span.status } : {},
    attributes: encodeAttributes({
      // Langfuse has no record for a trace, so each span repeats what is true of the whole.
      "langfuse.trace.name": trace.feature,
      "langfuse.trace.metadata.feature": trace.feature,
      "langfuse.trace.metadata.track": trace.track,
      "langfuse.environment": env.LANGFUSE_TRACING_ENVIRONMENT || undefined,
      "langfuse.release": env.LANGFUSE_RELEASE || undefined,
      "langfuse.session.id": span.session,
      "session.id": span.session,
      "langfuse.observation.type": OBSERVATION_TYPES[span.kind],
      "langfuse.observation.level": span.level?.toUpperCase(),
      "langfuse.observation.status_message": span.status,
      "langfuse.observation.input": span.input,
      "langfuse.observation.output": span.output,
      "langfuse.observation.model.name": span.model,
      ...Object.fromEntries(metadata.map(([key, value]) => [`langfuse.observation.metadata.${key}`, value])),
      ...span.usage && usageForLangfuse(span.usage),
      ...to === "otlp" && genAi(span),
    }),
  };
}

/** The body of one request. The spans are JSON already, since their sizes decide the batches. */
export function encodeRequest(spans: string[], env: Environment): string {
  const given = parsePairs(env.OTEL_RESOURCE_ATTRIBUTES);
  const service = env.OTEL_SERVICE_NAME || given["service.name"] || NAME;
  const resource = {
    attributes: encodeAttributes({ "service.version": VERSION, ...given, "service.name": service }),
  };
  const scoped = `{"scope":${JSON.stringify({ name: NAME, version: VERSION })},"spans":[${spans.join(",")}]}`;
  return `{"resourceSpans":[{"resource":${JSON.stringify(resource)},"scopeSpans":[${scoped}]}]}`;
}

/** Dashboards group by name, so a task goes by its specialist and has its id in the metadata. */
function nameOf({ kind, name, attributes }: Span): string {
  if (kind === "task") return `task ${attributes.specialist ?? "unassigned"}`;
  return kind === "check" || kind === "gate" ? `${kind} ${name}` : name;
}

function usageForLangfuse({ input, output, cache_read, cache_write, cost_usd }: Usage): Attributes {
  const details = {
    input,
    output,
    cache_read_input_tokens: cache_read,
    cache_creation_input_tokens: cache_write,
  };
  return {
    "langfuse.observation.usage_details": JSON.stringify(details),
    "langfuse.observation.cost_details": cost_usd === null ? undefined : JSON.stringify({ total: cost_usd }),
  };
}

function genAi({ kind, name, model, usage }: Span): Attributes {
  if (kind === "tool") return { "gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": name };
  if (kind !== "call") return {};
  return {
    "gen_ai.operation.name": "chat",
    "gen_ai.agent.name": name,
    "gen_ai.request.model": model,
    // By this convention, unlike ours, cached tokens are part of the input.
    "gen_ai.usage.input_tokens": usage && usage.input + usage.cache_read + usage.cache_write,
    "gen_ai.usage.output_tokens": usage?.output,
    "gen_ai.usage.cache_read.input_tokens": usage?.cache_read,
    "gen_ai.usage.cache_creation.input_tokens": usage?.cache_write,
    "gen_ai.usage.cost": usage?.cost_usd,
  };
}

function encodeAttributes(attributes: Attributes): object[] {
  return Object.entries(attributes).flatMap(([key, value]) =>
    value === undefined || value === null ? [] : [{ key, value: encodeValue(value) }]
  );
}

function encodeValue(value: string | number | boolean): object {
  // Half a surrogate pair is not UTF-8, and a collector refuses the whole request for it.
  if (typeof value === "string") return { stringValue: value.toWellFormed() };
  if (typeof value === "boolean") return { boolValue: value };
  return Number.isSafeInteger(value) ? { intValue: String(value) } : { doubleValue: value };
}
