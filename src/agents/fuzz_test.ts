import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { fuzz } from "../../tests/support/fuzz.ts";
import { antigravity } from "./antigravity.ts";
import { claude } from "./claude/claude.ts";
import { codex } from "./codex.ts";
import { gemini } from "./gemini.ts";
import { grok } from "./grok.ts";
import { jsonLines } from "./json_lines.ts";
import { opencode } from "./opencode.ts";
import { pi } from "./pi.ts";

for (const adapter of [claude, codex, gemini, pi, opencode, grok, antigravity]) {
  const folder = [grok, antigravity].includes(adapter) ? "recordings/imitated" : "recordings";
  const recording = (name) =>
    Deno.readTextFileSync(
      fileURLToPath(new URL(`../../tests/${folder}/${adapter.name}-${name}.jsonl`, import.meta.url)),
    );
  const reportsOf = (stream) => {
    const [read, reports] = [adapter.reader(), []];
    jsonLines((event) => reports.push(...read(event)))(`${stream}\n`);
    return reports;
  };

  Deno.test(`a damaged stream of ${adapter.name} gives only token counts that a budget can add up`, () =>
    fuzz([recording("success"), recording("401")], reportsOf, (reports) => {
      for (const count of reports.flatMap(({ tokens }) => Object.values(tokens ?? {}))) {
        assert.ok(Number.isFinite(count) && count >= 0, String(count));
      }
    }));
}
