import assert from "node:assert/strict";
import { apiFailure } from "./api_failure.ts";
import { claudeReader } from "./claude/events.ts";

Deno.test("apiFailure goes by the status, and by the words only where the status misleads or is missing", () => {
  for (
    const [message, kind] of [
      ['429: {"code":"insufficient_quota"}', "unusable"],
      ["429: You exceeded your current quota, please check your plan and billing details", "limited"],
      ["unexpected status 404 Not Found: no such model", "unusable"],
      ['{"error":{"code":503,"message":"Later"}}', "limited"],
      ["OpenAI API error (401): Who are you?", "unusable"],
      ["400: The field rate limit is unknown", "failed"],
      ["The prompt has 429 messages, which is too many", "failed"],
      ["Connection error.", "limited"],
      ["Your access token could not be refreshed. Please log out and sign in again.", "unusable"],
      ["400: You have reached your specified workspace API usage limits.", "unusable"],
      ["400: Billing hard limit has been reached", "unusable"],
      ["429: Your project has exceeded its monthly spending cap.", "unusable"],
      ["You hit your spend cap set by the owner of your workspace.", "unusable"],
      ["Your workspace is out of credits.", "unusable"],
      ["429 You exceeded your current quota. Read the docs: https://platform.openai.com/docs", "unusable"],
      ["", "failed"],
    ] as const
  ) assert.equal(apiFailure(message, "Sign in").kind, kind, message);
});

Deno.test("an empty account stops Claude Code and a plan's limit is waited for, whatever the status", () => {
  for (
    const [result, kind] of [
      ["You’re out of usage credits", "unusable"],
      ["You're out of extra usage", "unusable"],
      ["Your org is out of usage · add funds to continue", "unusable"],
      ["Your seat type doesn't include usage", "unusable"],
      ["Your usage allocation has been disabled by your admin", "unusable"],
      ["Your group's usage limit is set to $0", "unusable"],
      ["This model requires usage credits", "unusable"],
      ["You've hit your monthly spend limit", "unusable"],
      ["Insufficient balance or no resource package", "unusable"],
      ["You've hit your limit · resets 3pm", "limited"],
    ]
  ) {
    for (const api_error_status of [400, 429]) {
      const { outcome } = claudeReader()({ type: "result", is_error: true, result, api_error_status }).at(-1);
      assert.deepEqual([outcome.kind, !!outcome.ofAccount], [kind, kind === "unusable"], result);
    }
  }
});
