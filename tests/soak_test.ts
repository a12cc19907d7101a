// A short run of the fault campaign. `deno task soak` is the long one.
import assert from "node:assert/strict";
import { runCampaign } from "../scripts/soak/campaign.ts";

// This seed brings kills of each kind, a flood, lies and a full disk, and no hang to wait for.
Deno.test("no feature is lost, committed twice or landed twice while loops, agents and files break", async () => {
  const { tally, violations, kept } = await runCampaign({ features: 5, seed: 7 });
  assert.deepEqual(violations, [], `${violations.join("\n")}\nThe files are in ${kept}`);
  for (const kind of [/^loop killed/, /^agent /, /^landing killed/]) {
    assert.ok(tally.keys().some((fault) => kind.test(fault)), `No fault matches ${kind}`);
  }
});
