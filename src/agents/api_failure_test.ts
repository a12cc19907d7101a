import assert from "node:assert/strict";
import { apiFailure } from "./api_failure.ts";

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
      ["", "failed"],
    ] as const
  ) assert.equal(apiFailure(message, "Sign in").kind, kind, message);
});
