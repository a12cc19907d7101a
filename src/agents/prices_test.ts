import assert from "node:assert/strict";
import { costOf, loadPrices } from "./prices.ts";

Deno.test("a model is priced by the config, then the list, then its family", async () => {
  const own = { input: 1, output: 2 };
  const priceOf = await loadPrices({ "gpt-5.5": own, sonnet: own });
  assert.deepEqual([priceOf("openai/gpt-5.5"), priceOf("claude-sonnet-4-5", "sonnet")], [own, own]);
  for (const name of ["claude-sonnet-4-5", "anthropic/claude-sonnet-4-5:high", "proxy/claude-sonnet-4-5"]) {
    assert.deepEqual(priceOf(name), { input: 3, output: 15, cache_read: 0.3, cache_write: 3.75 }, name);
  }
  assert.ok(priceOf("claude-opus-99[1m]").output > priceOf("haiku").output);
  for (const name of ["house-model", "constructor", "", undefined]) assert.equal(priceOf(name), undefined);
});

Deno.test("the cache costs as input does, unless it has a price", () => {
  const tokens = { input: 1e6, output: 1e6, cache_read: 1e6, cache_write: 1e6 };
  assert.equal(costOf(tokens, { input: 1, output: 10, cache_read: 0.5 }), 12.5);
});
