import assert from "node:assert/strict";
import { fuzz } from "../../../tests/support/fuzz.ts";
import { editedFiles, parsePayload } from "./payload.ts";
import { readTranscript } from "./transcript.ts";

const PAYLOAD = JSON.stringify({
  hook_event_name: "PreToolUse",
  cwd: "/repo",
  tool_name: "Edit",
  tool_input: { file_path: "src/a.ts" },
});

function isJson(text) {
  try {
    return JSON.parse(text) !== undefined;
  } catch {
    return false;
  }
}

Deno.test("a damaged payload that is still JSON gives text wherever the gates expect it", () =>
  fuzz([PAYLOAD], (text) => isJson(text) ? parsePayload(text) : parsePayload("null"), (payload) => {
    for (const text of [payload.event, payload.tool, ...editedFiles(payload)]) {
      assert.equal(typeof text, "string");
    }
  }));

Deno.test("a damaged transcript gives only token counts that a budget can add up", async () => {
  const message = {
    id: "m",
    usage: { input_tokens: 10, output_tokens: 2 },
    content: [{ type: "tool_use", id: "t", name: "Bash", input: { command: "ls" } }],
  };
  const line = (usage) => `${JSON.stringify({ type: "assistant", message: { ...message, ...usage } })}\n`;
  const path = Deno.makeTempFileSync();
  const read = (text) => {
    Deno.writeTextFileSync(path, text);
    return readTranscript(path);
  };
  await fuzz([line({}), line({ usage: { input_tokens: -1, output_tokens: "1e999" } })], read, ({ usage }) => {
    for (const count of usage ? [usage.input, usage.output] : []) {
      assert.ok(Number.isFinite(count) && count >= 0);
    }
  }).finally(() => Deno.removeSync(path));
});
