import assert from "node:assert/strict";
import { memoryStore } from "../../../tests/support/memory_store.ts";
import { stamp } from "../../core/documents/journal.ts";
import { TeamSpend } from "./team_spend.ts";

Deno.test("a run counts what others spend after it has begun, and not its own calls", async () => {
  const store = memoryStore();
  let position = 0;
  using spend = new TeamSpend(store);
  const use = async (call, cost_usd) => {
    const usage = { input: 1, output: 1, cache_read: 0, cache_write: 0, cost_usd };
    await store.append("f", position++, [JSON.stringify(stamp([{ type: "call_used", call, usage }])[0])]);
    return await spend.catchUp();
  };
  spend.hear({ type: "call_started", call: "own" });
  assert.deepEqual([await use("a", 5), await use("a", 7), await use("own", 9), await use("b", 1)], [
    0,
    2,
    2,
    3,
  ]);
});
