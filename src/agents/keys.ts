// Names the environment variable behind a key that was refused. A stale one often hides a good login.
import type { CallOutcome } from "./provider.ts";

const GOOGLE_KEYS = ["GEMINI_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY", "GOOGLE_API_KEY"];

/** The first of these variables that is set, as a list. */
export function firstSet(...variables: string[]): string[] {
  return variables.filter((name) => Deno.env.get(name)).slice(0, 1);
}

/** For a CLI that serves many vendors, and names a model as `vendor/id`. */
export function vendorKeys(model: string | undefined): string[] {
  const named = /^([\w-]+)\//.exec(model ?? "")?.[1];
  return (named ? [named] : ["anthropic", "openai", "google", "openrouter", "xai"]).flatMap((vendor) =>
    vendor === "google"
      ? firstSet(...GOOGLE_KEYS)
      : firstSet(`${vendor.toUpperCase().replaceAll("-", "_")}_API_KEY`)
  );
}

export function namingKey(outcome: CallOutcome, variables: () => string[]): CallOutcome {
  if (outcome.kind !== "unusable" || !outcome.ofAccount) return outcome;
  const names = variables().join(" or ");
  if (!names) return outcome;
  return {
    ...outcome,
    hint: `${outcome.hint}. A key is set in ${names}: check it, or unset it to use a login`,
  };
}
