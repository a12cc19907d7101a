// The parts of Claude Code's events that are read.
import { z } from "zod";
import { count, optionalNumber, optionalText, subject } from "../event_fields.ts";
import { NO_TOKENS, type Tokens } from "../usage_meter.ts";

export const usage = z.object({
  input_tokens: count,
  output_tokens: count,
  cache_creation_input_tokens: count,
  cache_read_input_tokens: count,
}).transform((given): Tokens => ({
  input: given.input_tokens,
  output: given.output_tokens,
  cache_write: given.cache_creation_input_tokens,
  cache_read: given.cache_read_input_tokens,
})).catch(NO_TOKENS);

const modelUsage = z.object({
  inputTokens: count,
  outputTokens: count,
  cacheCreationInputTokens: count,
  cacheReadInputTokens: count,
}).transform((given): Tokens => ({
  input: given.inputTokens,
  output: given.outputTokens,
  cache_write: given.cacheCreationInputTokens,
  cache_read: given.cacheReadInputTokens,
}));

const toolUse = z.object({ type: z.literal("tool_use"), id: z.string(), name: z.string(), input: subject });

const textBlock = z.object({ type: z.literal("text"), text: z.string() });

const result = z.object({
  type: z.literal("result"),
  subtype: z.string().catch("success"),
  is_error: z.boolean().catch(false),
  result: z.string().catch(""),
  /** Absent if the model answered in text, though it was given a schema. */
  structured_output: z.unknown().optional(),
  errors: z.array(z.string()).catch([]),
  terminal_reason: optionalText,
  api_error_status: optionalNumber,
  total_cost_usd: optionalNumber,
  /** The main thread's last turn only; `modelUsage` covers the whole call. */
  usage,
  modelUsage: z.record(z.string(), modelUsage).optional().catch(undefined),
  permission_denials: z.array(z.object({ tool_name: z.string(), tool_input: subject })).catch([]),
});

export const eventSchema = z.discriminatedUnion("type", [
  result,
  z.object({
    type: z.literal("user"),
    message: z.object({ content: z.array(textBlock) }).catch({ content: [] }),
  }),
  z.object({
    type: z.literal("assistant"),
    error: optionalText,
    message: z.object({
      id: z.string(),
      model: optionalText,
      usage,
      content: z.array(z.union([toolUse, textBlock]).optional().catch(undefined)).catch([]),
    }),
  }),
  z.object({
    type: z.literal("stream_event"),
    event: z.discriminatedUnion("type", [
      z.object({
        type: z.literal("message_start"),
        message: z.object({ id: z.string(), model: optionalText, usage }),
      }),
      z.object({ type: z.literal("message_delta"), usage }),
    ]),
  }),
  z.object({
    type: z.literal("rate_limit_event"),
    rate_limit_info: z.object({
      status: z.string(),
      resetsAt: optionalNumber,
      isUsingOverage: z.boolean().catch(false),
    }),
  }),
  z.discriminatedUnion("subtype", [
    z.object({ type: z.literal("system"), subtype: z.literal("permission_denied"), tool_use_id: z.string() }),
    z.object({
      type: z.literal("system"),
      subtype: z.literal("api_retry"),
      attempt: count,
      error: optionalText,
      error_status: optionalNumber,
    }),
  ]),
]);

export type ClaudeEvent = z.infer<typeof eventSchema>;
export type ResultEvent = z.infer<typeof result>;
