import { z } from "zod";

export const usageSchema = z.object({
  input: z.number(),
  output: z.number(),
  cache_write: z.number(),
  cache_read: z.number(),
  /** Null when the provider has not said what the call cost. */
  cost_usd: z.number().nullable(),
});

/** What one agent call has used so far. */
export type Usage = z.infer<typeof usageSchema>;

/** Cache reads are cheap and grow with every turn, so they count in dollars only. */
export function budgetTokens(usage: Usage): number {
  return usage.input + usage.output + usage.cache_write;
}
