// The client behind one tool call: its progress notices, its person and its model.
import type { Server, ServerContext } from "@modelcontextprotocol/server";
import { z } from "zod";
import { oneLine } from "../../core/text.ts";
import type { Host } from "./tool.ts";

/** A check may be silent for minutes, and clients give up on a call that is. */
const HEARTBEAT_MS = 5000;
const PERSON_TIMEOUT_MS = 24 * 3600_000;
/** Nobody reads and dismisses a question sooner than this. */
const REACTION_MS = 1500;
const MODEL_TIMEOUT_MS = 300_000;
const SAMPLED_TOKENS = 2000;

const choiceSchema = z.object({ decision: z.string(), text: z.string().optional() });

export function hostOf(server: Server, { mcpReq: request }: ServerContext): Host & Disposable {
  const { signal, _meta: { progressToken } = {} } = request;
  const offers = server.getClientCapabilities() ?? {};
  const name = oneLine(server.getClientVersion()?.name ?? "host", 60);
  let [sent, latest] = [0, "working"];
  const progress = (message: string): void => {
    latest = message;
    if (progressToken === undefined || signal.aborted) return;
    const params = { progressToken, progress: ++sent, message };
    // A client that has gone is noticed by the transport.
    request.notify({ method: "notifications/progress", params }).catch(() => {});
  };
  const heartbeat = setInterval(() => progress(latest), HEARTBEAT_MS);
  /** A client may announce a capability, and still answer with an error. */
  const unavailable = (): undefined => void signal.throwIfAborted();

  return {
    name,
    signal,
    progress,
    async elicit(message, choices) {
      if (!offers.elicitation) return undefined;
      progress("waiting for the user");
      const asked = performance.now();
      const answer = await request.elicitInput({
        message,
        requestedSchema: {
          type: "object",
          properties: {
            decision: { type: "string", title: "Decision", enum: [...choices] },
            text: { type: "string", title: "Your feedback or answer" },
          },
          required: ["decision"],
        },
      }, { signal, timeout: PERSON_TIMEOUT_MS }).catch(unavailable);
      if (answer?.action === "accept") return choiceSchema.safeParse(answer.content).data ?? "declined";
      // With nobody in front of it a client cancels at once, except for Codex, which declines.
      const wasShown = performance.now() - asked >= REACTION_MS;
      return wasShown || answer?.action === "decline" && !name.startsWith("codex") ? "declined" : undefined;
    },
    async sample(text) {
      if (!offers.sampling) return undefined;
      const answer = await request.requestSampling(
        { messages: [{ role: "user", content: { type: "text", text } }], maxTokens: SAMPLED_TOKENS },
        { signal, timeout: MODEL_TIMEOUT_MS },
      ).catch(unavailable);
      return [answer?.content ?? []].flat().find((part) => part.type === "text")?.text.trim() || undefined;
    },
    [Symbol.dispose]: () => clearInterval(heartbeat),
  };
}
