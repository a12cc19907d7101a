// A feature's facts from its documents and events, with no repository.
import { parseChain } from "../../src/store/documents.ts";
import { signatureOf, signedParts } from "../../src/core/documents/signature.ts";
import { configSchema } from "../../src/core/config.ts";
import type { Facts } from "../../src/core/facts.ts";
import { apply, startProgress } from "../../src/core/progress.ts";
import { architecture, discovery, plan } from "./scripted_agent.ts";

export function strictFacts(documents: Record<string, string> = {}): Facts {
  const drafts = { "discovery.md": discovery(), "architecture.md": architecture(), "plan.md": plan("a") };
  const known = {
    id: "f",
    config: configSchema.parse({ checks: { test: "true" } }),
    chain: parseChain(new Map(Object.entries({ ...drafts, ...documents }))),
    progress: startProgress({ track: "strict", description: "add f" }, {
      tree: "base",
      commit: "base",
      detected: { checks: {} },
    }),
  };
  return { ...known, signature: signatureOf(signedParts(known)) };
}

/** Applies the events, and returns them as the journal would hold them. */
export function record({ progress }: Facts, ...events: object[]) {
  const entries = events.map((event) => ({ ...event, at: "2026-01-05T12:00:00Z" }));
  for (const entry of entries) apply(progress, entry);
  return entries;
}
