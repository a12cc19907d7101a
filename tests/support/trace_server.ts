// A stand-in on loopback for Langfuse, or for a plain OTLP collector. It holds a client to Langfuse's published
// rules and decodes each body with OpenTelemetry's own generated schema. It is not Langfuse.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import generated from "@opentelemetry/otlp-transformer/build/src/generated/root.js";

const { ExportTraceServiceRequest } = generated.opentelemetry.proto.collector.trace.v1;

const KEYS = { LANGFUSE_PUBLIC_KEY: "pk-made-up", LANGFUSE_SECRET_KEY: "sk-made-up" };
const LARGEST_BODY = 5_000_000;
const TYPES = "agent tool generation guardrail evaluator span event chain retriever embedding".split(" ");
const USAGE_KEYS = ["cache_creation_input_tokens", "cache_read_input_tokens", "input", "output"];

/** May answer in the server's place. `store` does what the server would have done. */
export type Interference = (
  request: { path: string; text: string; headers: Headers },
  store: () => Response,
) => Response | undefined | Promise<Response | undefined>;

export class TraceServer implements AsyncDisposable {
  /** Every span that was accepted, a repeated one twice, with its attributes as an object. */
  readonly spans = [];
  readonly scores = [];
  readonly items = new Map();
  readonly requests: { path: string; at: number; bytes: number }[] = [];
  interfere: Interference | undefined;
  readonly #datasets = new Set();
  readonly #broken: unknown[] = [];
  #server: Deno.HttpServer<Deno.NetAddr>;
  #port = 0;

  constructor() {
    this.start();
  }

  get url(): string {
    return `http://127.0.0.1:${this.#port}`;
  }

  get env(): Record<string, string> {
    return { LANGFUSE_BASE_URL: this.url, ...KEYS };
  }

  /** After `stop`, on the same port. */
  start(): void {
    const options = { hostname: "127.0.0.1", port: this.#port, onListen() {} };
    this.#server = Deno.serve(options, (request) => this.#serve(request));
    this.#port = this.#server.addr.port;
  }

  stop(): Promise<void> {
    return this.#server.shutdown();
  }

  /** A broken rule fails the test here, even if the client coped with the 400. */
  async [Symbol.asyncDispose](): Promise<void> {
    await this.stop();
    if (this.#broken.length > 0) throw this.#broken[0];
  }

  async #serve(request: Request): Promise<Response> {
    const { headers, body } = request;
    const url = new URL(request.url);
    const isGzip = headers.get("content-encoding") === "gzip";
    const text = await new Response(isGzip ? body.pipeThrough(new DecompressionStream("gzip")) : body).text();
    this.requests.push({ path: url.pathname, at: Date.now(), bytes: new TextEncoder().encode(text).length });
    const store = () => {
      try {
        return this.#route(url, headers, text);
      } catch (error) {
        this.#broken.push(error);
        return Response.json({ error: error.message }, { status: 400 });
      }
    };
    return await this.interfere?.({ path: url.pathname, text, headers }, store) ?? store();
  }

  #route({ pathname, searchParams }: URL, headers: Headers, text: string): Response {
    assert.ok(new TextEncoder().encode(text).length <= LARGEST_BODY, "The body is over the limit");
    assert.equal(headers.get("content-type"), "application/json");
    if (pathname === "/v1/traces") return this.#takeSpans(text);
    if (headers.get("authorization") !== `Basic ${btoa(Object.values(KEYS).join(":"))}`) {
      return Response.json({ message: "Invalid credentials" }, { status: 401 });
    }
    switch (pathname.replace("/api/public/", "")) {
      case "otel/v1/traces":
        assert.equal(headers.get("x-langfuse-ingestion-version"), "4");
        return this.#takeSpans(text);
      case "v2/observations": {
        const stored = this.spans.filter(({ traceId }) => traceId === searchParams.get("traceId"));
        // Small pages, so that a client has to follow the cursor.
        const from = Number(searchParams.get("cursor"));
        const data = stored.slice(from, from + 5).map(({ spanId }) => ({ id: spanId }));
        return Response.json({ data, meta: { cursor: from + 5 < stored.length ? String(from + 5) : null } });
      }
      case "scores":
        return this.#takeScore(JSON.parse(text));
      case "v2/datasets":
        this.#datasets.add(JSON.parse(text).name);
        return Response.json({});
      case "dataset-items": {
        const item = JSON.parse(text);
        assert.ok(this.#datasets.has(item.datasetName), "The dataset comes before its items");
        assert.match(item.id, /^.{1,255}$/);
        this.items.set(item.id, item);
        return Response.json({});
      }
      default:
        assert.fail(`There is no ${pathname}`);
    }
  }

  #takeSpans(text: string): Response {
    const spans = decode(text).resourceSpans.flatMap(({ scopeSpans }) => scopeSpans).flatMap(({ spans }) =>
      spans
    )
      .map((span) => ({
        ...span,
        attributes: Object.fromEntries(
          span.attributes.map(({ key, value }) => [key, Object.values(value)[0]]),
        ),
      }));
    for (const { traceId, spanId, startTimeUnixNano, endTimeUnixNano, attributes } of spans) {
      assert.match(`${traceId} ${spanId}`, /^[0-9a-f]{32} [0-9a-f]{16}$/);
      assert.ok(BigInt(startTimeUnixNano) <= BigInt(endTimeUnixNano));
      assert.ok(attributes["langfuse.trace.name"], "The trace's context is on every span");
      assert.ok(TYPES.includes(attributes["langfuse.observation.type"]));
      const usage = attributes["langfuse.observation.usage_details"];
      if (usage === undefined) continue;
      assert.equal(attributes["langfuse.observation.type"], "generation");
      assert.deepEqual(Object.keys(JSON.parse(usage)).sort(), USAGE_KEYS);
    }
    this.spans.push(...spans);
    return Response.json({});
  }

  #takeScore(score): Response {
    assert.ok(score.id && score.name);
    assert.equal(["traceId", "sessionId", "datasetRunId"].filter((key) => key in score).length, 1);
    assert.equal(typeof score.value, score.dataType === "CATEGORICAL" ? "string" : "number");
    if (score.dataType === "BOOLEAN") assert.ok([0, 1].includes(score.value));
    this.scores.push(score);
    return Response.json({ id: score.id });
  }
}

/** Through protobuf and back. A field that the schema lacks, or of the wrong type, does not survive that. */
function decode(text: string) {
  const isId = (key: string) => /^(?:traceId|spanId|parentSpanId)$/.test(key);
  const sent = JSON.parse(text, (key, value) => isId(key) ? Uint8Array.fromHex(value).toBase64() : value);
  const bytes = ExportTraceServiceRequest.encode(ExportTraceServiceRequest.fromObject(sent)).finish();
  const options = { longs: String, bytes: String };
  assert.deepEqual(
    ExportTraceServiceRequest.toObject(ExportTraceServiceRequest.decode(bytes), options),
    sent,
  );
  return JSON.parse(text);
}

/** Resolves once no detached exporter of this project is left. They are nobody's children, so only `ps` can tell. */
export async function exportersGone(project): Promise<void> {
  while (
    (await project.exec(["ps", "-A", "-ww", "-o", "args="])).stdout.includes(`--follow ${project.root}`)
  ) {
    await sleep(250);
  }
}

export function metadataOf(span, key: string) {
  return span.attributes[`langfuse.observation.metadata.${key}`];
}
