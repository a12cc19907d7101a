// Where traces go. There is no default endpoint: with nothing configured, there is no destination.
import type { Config } from "../../core/config.ts";

export interface Destination {
  kind: "langfuse" | "otlp";
  /** For people, so without a path or query, which may hold a token. */
  label: string;
  tracesUrl: string;
  /** Where scores and dataset items go. Only Langfuse takes them. */
  apiUrl?: string;
  headers: Record<string, string>;
  timeoutMs: number;
  gzip: boolean;
}

export interface Destinations {
  destinations: Destination[];
  /** Why something that was set up in part is not a destination. No secret is quoted. */
  faults: string[];
}

export type Environment = Record<string, string | undefined>;

class Fault extends Error {}

export function destinationsOf({ observability }: Config, env: Environment): Destinations {
  const found: Destinations = { destinations: [], faults: [] };
  if (!observability.enabled) return found;
  const read = (name: string): string | undefined => env[name]?.trim() || undefined;
  for (const find of [langfuse, collector]) {
    try {
      const destination = find(observability, read);
      const isNew = !found.destinations.some(({ tracesUrl }) => tracesUrl === destination?.tracesUrl);
      if (destination && isNew) found.destinations.push(destination);
    } catch (error) {
      if (!(error instanceof Fault)) throw error;
      found.faults.push(error.message);
    }
  }
  return found;
}

type Settings = Config["observability"];
type Read = (name: string) => string | undefined;

function langfuse(settings: Settings, read: Read): Destination | undefined {
  if (settings.provider.toLowerCase() !== "langfuse") return undefined;
  const [publicKey, secretKey] = [secret(settings, "public_key", read), secret(settings, "secret_key", read)];
  const variable = variableIn(settings.host);
  // Langfuse has renamed the variable that the default names.
  const renamed = variable === "LANGFUSE_HOST" ? read("LANGFUSE_BASE_URL") : undefined;
  const host = renamed ?? resolve(settings.host, read);
  if (!host && !publicKey && !secretKey) return undefined;
  if (!host || !publicKey || !secretKey) {
    const missing = Object.entries({ host, public_key: publicKey, secret_key: secretKey })
      .filter(([, value]) => !value)
      .map(([key]) => variableIn(settings[key as "host"]) ?? `observability.${key}`)
      .map((name) => name === "LANGFUSE_HOST" ? "LANGFUSE_BASE_URL" : name);
    throw new Fault(`Langfuse is only partly set up: no value for ${missing.join(" or ")}`);
  }
  const url = parseUrl(host, renamed ? "LANGFUSE_BASE_URL" : variable ?? "observability.host");
  const apiUrl = `${url.origin}${
    url.pathname.replace(/\/+$/, "").replace(/\/api\/public(?:\/.*)?$/, "")
  }/api/public`;
  return {
    kind: "langfuse",
    label: `Langfuse at ${url.origin}`,
    tracesUrl: `${apiUrl}/otel/v1/traces`,
    apiUrl,
    headers: {
      "authorization": `Basic ${new TextEncoder().encode(`${publicKey}:${secretKey}`).toBase64()}`,
      "x-langfuse-ingestion-version": "4",
    },
    timeoutMs: settings.timeout * 1000,
    gzip: false,
  };
}

function collector(settings: Settings, read: Read): Destination | undefined {
  const option = (name: string): string | undefined =>
    read(`OTEL_EXPORTER_OTLP_TRACES_${name}`) ?? read(`OTEL_EXPORTER_OTLP_${name}`);
  // Claude Code hides the OTEL_ variables from its hooks and commands, so the config can stand in for them.
  const endpoint = option("ENDPOINT") ?? resolve(settings.endpoint, read);
  const isOff = read("OTEL_SDK_DISABLED")?.toLowerCase() === "true" ||
    read("OTEL_TRACES_EXPORTER")?.toLowerCase() === "none";
  if (!endpoint || isOff) return undefined;
  if (option("PROTOCOL") === "grpc") {
    throw new Fault(
      "Traces go over HTTP, not gRPC: set OTEL_EXPORTER_OTLP_TRACES_PROTOCOL and _ENDPOINT for it",
    );
  }
  const isWhole = read("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT") !== undefined;
  const url = parseUrl(
    endpoint,
    option("ENDPOINT") ? `OTEL_EXPORTER_OTLP_${isWhole ? "TRACES_" : ""}ENDPOINT` : "observability.endpoint",
  );
  if (!isWhole) url.pathname = url.pathname.replace(/\/*$/, "/v1/traces");
  const timeoutMs = Math.round(Number(option("TIMEOUT")));
  return {
    kind: "otlp",
    label: `the collector at ${url.origin}`,
    tracesUrl: url.href,
    headers: parseHeaders(option("HEADERS") ?? secret(settings, "headers", read)),
    timeoutMs: timeoutMs > 0 && timeoutMs < 2 ** 31 ? timeoutMs : settings.timeout * 1000,
    gzip: option("COMPRESSION") === "gzip",
  };
}

/** The `key=value,key=value` lists of the OTEL_ variables, whose values are percent-encoded. */
export function parsePairs(text = ""): Record<string, string> {
  const pairs = text.split(",").filter((pair) => pair.includes("="))
    .map((pair) => pair.replace(/[+&]/g, encodeURIComponent));
  return Object.fromEntries(
    [...new URLSearchParams(pairs.join("&"))].map(([key, value]) => [key.trim(), value.trim()]),
  );
}

function parseHeaders(text: string | undefined): Record<string, string> {
  try {
    return Object.fromEntries(new Headers(parsePairs(text)));
  } catch {
    throw new Fault("The collector's headers are not a list of the form name=value,name=value");
  }
}

function parseUrl(text: string, source: string): URL {
  const url = URL.parse(text);
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password) return url;
  throw new Fault(`${source} is not an http:// or https:// address without a password`);
}

function secret(
  settings: Settings,
  key: "public_key" | "secret_key" | "headers",
  read: Read,
): string | undefined {
  if (settings[key] === "" || variableIn(settings[key])) return resolve(settings[key], read);
  throw new Fault(`observability.${key} is not of the form env:NAME. Keys do not belong in the config`);
}

function resolve(setting: string, read: Read): string | undefined {
  const variable = variableIn(setting);
  return variable ? read(variable) : setting.trim() || undefined;
}

function variableIn(reference: string): string | undefined {
  return /^env:\s*(\w+)$/i.exec(reference.trim())?.[1];
}
