import assert from "node:assert/strict";
import { configSchema } from "../core/config.ts";
import { playersOf } from "./casting.ts";

function cast(roles, role, flags = {}, occasion = {}): string[] {
  return playersOf(configSchema.parse({ roles }), role, flags, occasion)
    .map(({ provider, model }) => `${provider} ${model ?? "-"}`);
}

Deno.test("playersOf() takes the model from the flag, a retry, the task, the config, then the CLI", () => {
  const roles = { default: { model: "shared", retry_model: "strong" }, developer: { model: "own" } };
  const retry = { taskModel: "task", isRetry: true };
  assert.deepEqual(cast(roles, "developer", { developerModel: "flag" }, retry), ["claude flag"]);
  assert.deepEqual(cast(roles, "developer", {}, retry), ["claude strong"]);
  assert.deepEqual(cast(roles, "developer", {}, { taskModel: "task" }), ["claude task"]);
  assert.deepEqual(cast(roles, "developer", { reviewerModel: "flag" }), ["claude own"]);
  assert.deepEqual(cast(roles, "planner", { developerModel: "flag" }), ["claude shared"]);
  assert.deepEqual(cast({}, "developer", {}, { isRetry: true }), ["claude -"]);
});

Deno.test("playersOf() never hands one provider's configured model to another", () => {
  const roles = {
    default: { model: "sonnet", retry_model: "opus" },
    reviewer: { provider: "codex", model: "gpt" },
  };
  assert.deepEqual(cast(roles, "developer", { developer: "gemini" }, { isRetry: true }), ["gemini -"]);
  assert.deepEqual(cast(roles, "reviewer", {}, { isRetry: true }), ["codex gpt"]);
  assert.deepEqual(cast(roles, "reviewer", { reviewer: "codex" }), ["codex gpt"]);
  assert.deepEqual(cast(roles, "reviewer", { reviewer: "claude" }), ["claude sonnet"]);
});

Deno.test("playersOf() adds the fallback, unless it is the same player", () => {
  const roles = {
    default: { fallback: "codex" },
    planner: { fallback: { provider: "claude", model: "haiku" } },
  };
  assert.deepEqual(cast(roles, "developer", { developerModel: "opus" }), ["claude opus", "codex -"]);
  assert.deepEqual(cast(roles, "developer", { developer: "codex", developerModel: "gpt" }), ["codex gpt"]);
  assert.deepEqual(cast(roles, "planner"), ["claude -", "claude haiku"]);
});
