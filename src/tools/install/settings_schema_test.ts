import assert from "node:assert/strict";
import { fuzz } from "../../../tests/support/fuzz.ts";
import { listHooks } from "./settings.ts";
import { parseSettings } from "./settings_schema.ts";

const SETTINGS = JSON.stringify({
  permissions: { allow: ["Bash(ls)"] },
  hooks: { PreToolUse: [{ matcher: "Bash", hooks: [{ type: "command", command: "true" }] }] },
});

Deno.test("damaged settings are refused, or hold no more hooks than were written", () =>
  fuzz([SETTINGS], (text) => parseSettings(text, "settings.json"), (settings) => {
    assert.ok(listHooks(settings).length <= 1);
  }));
