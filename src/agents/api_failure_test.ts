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
      ["", "failed"],
    ] as const
  ) assert.equal(apiFailure(message, "Sign in").kind, kind, message);
});
