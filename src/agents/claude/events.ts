// Reads Claude Code's stream-json events. Errors are told by their fields, never by what a model says.
import type { Report } from "../adapter.ts";
import { tidy } from "../agent_process.ts";
import { apiFailure } from "../api_failure.ts";
import { readerOf } from "../event_fields.ts";
import type { CallOutcome } from "../provider.ts";
import { sumTokens } from "../usage_meter.ts";
import { type ClaudeEvent, eventSchema, type ResultEvent } from "./schema.ts";

const SIGN_IN_HINT = "Run `claude auth login`, or set a valid ANTHROPIC_API_KEY";

/** The CLI's name for an error says more than the status that came with it, if any did. */
const STATUSES = new Map<string | undefined, number>([
  ["authentication_failed", 401],
  ["oauth_org_not_allowed", 401],
  ["billing_error", 402],
  ["model_not_found", 404],
  ["rate_limit", 429],
  ["server_error", 500],
  ["overloaded", 529],
]);

/** The CLI retries a bad key for three minutes. It gets one retry, in which it may refresh a login. */
const HOPELESS_FROM_ATTEMPT = 2;

export function claudeReader(): (event: unknown) => Report[] {
  const commands = new Map<string, string>();
  let messageId = "";
  let lastText = "";
  /** A model that is reminded of the schema, and ignores it still, seldom repeats its reply. */
  let beforeReminder = "";
  let apiError: string | undefined;
  let resetAt: number | undefined;

  function read(event: ClaudeEvent): Report[] {
    switch (event.type) {
      case "stream_event":
        if (event.event.type === "message_delta") {
          return [{ type: "message_usage", id: messageId, tokens: event.event.usage }];
        }
        messageId = event.event.message.id;
        return [{ type: "working" }, ...modelOf(event.event.message), {
          type: "message_usage",
          id: messageId,
          tokens: event.event.message.usage,
        }];
      case "assistant": {
        apiError = event.error;
        const { id, usage, content } = event.message;
        const reports: Report[] = [{ type: "message_usage", id, tokens: usage }];
        if (!apiError) reports.unshift(...modelOf(event.message));
        for (const call of content.filter((block) => block !== undefined)) {
          if (call.type === "text") {
            lastText = call.text;
            reports.push({ type: "words", text: `${lastText}\n` });
          }
          if (call.type === "text" || call.name === "StructuredOutput") continue;
          if (call.name === "Bash") commands.set(call.id, call.input);
          reports.push({ type: "tool", name: call.name, detail: call.input });
        }
        return apiError ? reports : [{ type: "working" }, ...reports];
      }
      case "user":
        if (event.message.content[0]?.text.startsWith("[structured-output-enforce]")) {
          beforeReminder = lastText;
        }
        return [{ type: "tool_ended" }];
      case "rate_limit_event": {
        const { status, resetsAt, isUsingOverage } = event.rate_limit_info;
        // On extra usage, requests are still served.
        resetAt = status === "rejected" && !isUsingOverage && resetsAt ? resetsAt * 1000 : undefined;
        return [];
      }
      case "system": {
        if (event.subtype === "permission_denied") {
          const command = commands.get(event.tool_use_id);
          return command === undefined ? [] : [{ type: "denied", command }];
        }
        const { error, error_status: status, attempt } = event;
        const reason = `The API answered ${status ?? "nothing"} (${error ?? "unknown"})`;
        const outcome = classify(reason, error, status, resetAt);
        const hopeless = outcome.kind === "unusable" && attempt >= HOPELESS_FROM_ATTEMPT;
        return [{ type: hopeless ? "hopeless" : "provisional", outcome }];
      }
      case "result": {
        const result = event.is_error ? event.result : beforeReminder || event.result;
        const outcome = conclude({ ...event, result }, apiError, resetAt);
        return [...totals(event), { type: "finished", outcome }];
      }
    }
  }

  return readerOf(eventSchema, read);
}

function modelOf({ model }: { model?: string }): Report[] {
  return model ? [{ type: "model", name: model }] : [];
}

function totals({ modelUsage, usage, total_cost_usd, permission_denials }: ResultEvent): Report[] {
  const denials = permission_denials.filter(({ tool_name }) => tool_name === "Bash");
  return [
    ...denials.map(({ tool_input }): Report => ({ type: "denied", command: tool_input })),
    {
      type: "total_usage",
      tokens: sumTokens(modelUsage ? Object.values(modelUsage) : [usage]),
      costUsd: total_cost_usd,
    },
  ];
}

function conclude(
  result: ResultEvent,
  apiError: string | undefined,
  resetAt: number | undefined,
): CallOutcome {
  // The subtype is "success" after an API error too.
  if (!result.is_error && result.subtype === "success") {
    const { structured_output: structured, result: text } = result;
    return { kind: "replied", reply: structured ? JSON.stringify(structured) : text };
  }
  if (result.subtype === "error_max_budget_usd") return { kind: "stopped" };
  const reason = result.result || result.errors.join("; ") || result.subtype;
  const fromApi = result.terminal_reason === "api_error" || apiError || result.api_error_status || resetAt;
  return fromApi
    ? classify(reason, apiError, result.api_error_status, resetAt)
    : { kind: "failed", reason: tidy(reason) };
}

function classify(text: string, error = "unknown", status?: number, resetAt?: number): CallOutcome {
  if (resetAt !== undefined) return { kind: "limited", reason: tidy(text), resetAt };
  // With neither a name nor a status, the API could not be reached.
  return apiFailure(text, SIGN_IN_HINT, STATUSES.get(error) ?? status ?? (error === "unknown" ? 503 : 400));
}
