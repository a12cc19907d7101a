// The only code that touches the network. It never throws for what a server does: that comes back as a reply.
import { z } from "zod";
import { messageOf } from "../../core/error.ts";
import { oneLine, printable } from "../../core/text.ts";
import type { Destination } from "./destinations.ts";
import { jsonIn } from "../../core/documents/json_file.ts";

export type Reply =
  | { kind: "accepted"; body: unknown }
  /** The content is at fault, so a part of it might be taken. */
  | { kind: "refused"; reason: string }
  /** `until` is from Retry-After. With `mayHaveArrived`, the request went out and no clear answer came. */
  | { kind: "failed"; reason: string; status?: number; until?: number; mayHaveArrived?: boolean };

const ABOUT_CONTENT = [400, 413, 422];
/** In place of the server's own words, which may quote the keys. */
const ABOUT_KEYS: Record<number, string> = { 401: "check the keys", 403: "the keys have no access" };
const FROM_A_GATEWAY = [502, 504];
const LONGEST_HOLD_MS = 24 * 3600_000;

export async function request(to: Destination, url: string, json?: string): Promise<Reply> {
  const gzip = to.gzip && json !== undefined;
  try {
    const response = await fetch(url, {
      method: json === undefined ? "GET" : "POST",
      headers: {
        ...to.headers,
        "content-type": "application/json",
        ...gzip && { "content-encoding": "gzip" },
      },
      body: gzip ? await compress(json) : json,
      // The keys are for the configured host alone.
      redirect: "manual",
      signal: AbortSignal.timeout(Math.ceil(to.timeoutMs)),
    });
    return interpret(response, await response.text().catch(() => ""));
  } catch (error) {
    if (error instanceof DOMException && error.name === "TimeoutError") {
      return { kind: "failed", reason: `gave no answer in ${to.timeoutMs / 1000} s`, mayHaveArrived: true };
    }
    const detail = messageOf(error instanceof Error && error.cause || error);
    const reason = `could not be reached: ${oneLine(detail.split(": ").at(-1) ?? "", 200)}`;
    return { kind: "failed", reason, mayHaveArrived: !detail.includes("(Connect)") };
  }
}

const observationsSchema = z.object({
  data: z.array(z.object({ id: z.string() })),
  meta: z.object({ cursor: z.string().nullish() }).nullish(),
});

/** The spans of a trace that Langfuse holds. One that is too old to say, or a collector, holds none that we know of. */
export async function storedSpans(to: Destination, traceId: string): Promise<Set<string> | Reply> {
  const stored = new Set<string>();
  const query = new URLSearchParams({ traceId, fields: "core", limit: "1000" });
  while (to.apiUrl) {
    const reply = await request(to, `${to.apiUrl}/v2/observations?${query}`);
    if (reply.kind === "failed" && reply.status !== 404 && reply.status !== 501) return reply;
    const page = observationsSchema.safeParse(reply.kind === "accepted" && reply.body).data;
    for (const { id } of page?.data ?? []) stored.add(id);
    if (!page?.meta?.cursor || page.meta.cursor === query.get("cursor")) break;
    query.set("cursor", page.meta.cursor);
  }
  return stored;
}

function interpret({ ok, status, headers }: Response, text: string): Reply {
  const isPage = headers.get("content-type")?.includes("text/html");
  if (ok && !isPage) return { kind: "accepted", body: jsonIn(text) };
  // A sign-in page or a wrong path answers 200 too, and has stored nothing.
  const said = isPage ? "a web page" : ABOUT_KEYS[status] ?? oneLine(printable(text), 200);
  const reason = `answered ${status}${said && `: ${said}`}`;
  if (ABOUT_CONTENT.includes(status)) return { kind: "refused", reason };
  const until = retryTime(headers.get("retry-after"));
  return { kind: "failed", reason, status, until, mayHaveArrived: FROM_A_GATEWAY.includes(status) };
}

/** Retry-After is a number of seconds or a date. */
function retryTime(header: string | null): number | undefined {
  if (!header) return undefined;
  const time = /^[\d.]+$/.test(header) ? Date.now() + Number(header) * 1000 : Date.parse(header);
  return Number.isNaN(time) ? undefined : Math.min(time, Date.now() + LONGEST_HOLD_MS);
}

function compress(text: string): Promise<ArrayBuffer> {
  return new Response(new Blob([text]).stream().pipeThrough(new CompressionStream("gzip"))).arrayBuffer();
}
