import assert from "node:assert/strict";
import { fuzz } from "../../../tests/support/fuzz.ts";
import { configSchema } from "../../core/config.ts";
import { destinationsOf, parsePairs } from "./destinations.ts";

const KEYS = { LANGFUSE_PUBLIC_KEY: "pk", LANGFUSE_SECRET_KEY: "sk" };
const find = (env, observability = {}) => destinationsOf(configSchema.parse({ observability }), env);
const urls = (env, observability?) => find(env, observability).destinations.map(({ tracesUrl }) => tracesUrl);

Deno.test("there is no destination unless an endpoint is named", () => {
  assert.deepEqual(find({}), { destinations: [], faults: [] });
  assert.deepEqual(find(KEYS), {
    destinations: [],
    faults: ["Langfuse is only partly set up: no value for LANGFUSE_BASE_URL"],
  });
});

Deno.test("Langfuse's address may be given in each of the ways that people paste it", () => {
  const wanted = ["https://lf.test/sub/api/public/otel/v1/traces"];
  assert.deepEqual(urls({ ...KEYS, LANGFUSE_HOST: " https://lf.test/sub/ " }), wanted);
  assert.deepEqual(
    urls({ ...KEYS, LANGFUSE_HOST: "https://old.test", LANGFUSE_BASE_URL: "https://lf.test/sub" }),
    wanted,
  );
  assert.deepEqual(urls(KEYS, { host: "https://lf.test/sub/api/public/otel" }), wanted);
  const twice = {
    ...KEYS,
    MINE: "https://lf.test/sub",
    OTEL_EXPORTER_OTLP_ENDPOINT: "https://lf.test/sub/api/public/otel",
  };
  assert.deepEqual(urls(twice, { host: "env:MINE" }), wanted);
});

Deno.test("a collector's endpoint follows the OpenTelemetry rules, and then the config", () => {
  const env = { OTEL_EXPORTER_OTLP_ENDPOINT: "http://otel.test:4318/base" };
  assert.deepEqual(urls(env, { endpoint: "http://other.test" }), ["http://otel.test:4318/base/v1/traces"]);
  assert.deepEqual(urls({ ...env, OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: "http://otel.test/in" }), [
    "http://otel.test/in",
  ]);
  const [fromConfig] =
    find({ H: "Authorization=Basic YQ==, x=1" }, { endpoint: "http://otel.test", headers: "env:H" })
      .destinations;
  assert.deepEqual(fromConfig.headers, { authorization: "Basic YQ==", x: "1" });
});

Deno.test("each switch turns its export off", () => {
  const env = { ...KEYS, LANGFUSE_HOST: "https://lf.test", OTEL_EXPORTER_OTLP_ENDPOINT: "http://otel.test" };
  const kinds = (more, settings?) => find({ ...env, ...more }, settings).destinations.map(({ kind }) => kind);
  assert.deepEqual(kinds({}), ["langfuse", "otlp"]);
  assert.deepEqual(kinds({}, { enabled: false }), []);
  assert.deepEqual(kinds({}, { provider: "otlp" }), ["otlp"]);
  assert.deepEqual(kinds({ OTEL_SDK_DISABLED: "TRUE" }), ["langfuse"]);
  assert.deepEqual(kinds({ OTEL_TRACES_EXPORTER: "none" }), ["langfuse"]);
});

Deno.test("a faulty setting is named, and never quoted", () => {
  const otel = { OTEL_EXPORTER_OTLP_ENDPOINT: "http://otel.test" };
  const cases = [
    [
      { ...KEYS, LANGFUSE_HOST: "https://lf.test" },
      { secret_key: "hunter2" },
      /secret_key is not of the form env:NAME/,
    ],
    [otel, { headers: "x=hunter2" }, /headers is not of the form env:NAME/],
    [{ ...KEYS, LANGFUSE_HOST: "https://me:hunter2@lf.test" }, {}, /^LANGFUSE_HOST is not an http/],
    [{ OTEL_EXPORTER_OTLP_ENDPOINT: "otel.test:4318" }, {}, /^OTEL_EXPORTER_OTLP_ENDPOINT is not an http/],
    [{ ...otel, OTEL_EXPORTER_OTLP_HEADERS: "a b=hunter2" }, {}, /headers are not a list/],
    [{ ...otel, OTEL_EXPORTER_OTLP_PROTOCOL: "grpc" }, {}, /not gRPC/],
  ];
  for (const [env, settings, expected] of cases) {
    const { destinations, faults: [fault] } = find(env, settings);
    assert.deepEqual(destinations, []);
    assert.match(fault, expected);
    assert.doesNotMatch(fault, /hunter2/);
  }
});

Deno.test("a damaged list of pairs gives no more pairs than it has parts", () =>
  fuzz(["a=b%20c, Authorization=Basic x+y=="], parsePairs, (pairs, text) => {
    assert.ok(Object.keys(pairs).length <= text.split(",").length);
  }));
