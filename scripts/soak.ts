// The fault campaign: `deno task soak [--features N] [--seed S]`. Exits 1 if an invariant is broken.
import { Command } from "commander";
import { wholeNumber } from "../src/fronts/shared/options.ts";
import { notice, print, table } from "../src/exec/system/output.ts";
import { runCampaign } from "./soak/campaign.ts";

const options = new Command("deno task soak")
  .description("Run features through parallel loops while things break, then check that nothing was lost")
  .option("--features <n>", "how many features to run", wholeNumber, 500)
  .option("--seed <n>", "picks the faults", wholeNumber, 1)
  .parse(Deno.args, { from: "user" })
  .opts<{ features: number; seed: number }>();

const start = performance.now();
const { tally, violations, kept } = await runCampaign({ ...options, onProgress: notice });
print(table([...tally].sort().map(([what, count]) => [what, String(count)])));
print(
  `\n${options.features} features, seed ${options.seed}, ${Math.round((performance.now() - start) / 1000)} s`,
);
print(
  violations.length === 0 ? "Every invariant held" : [...violations, `The files are in ${kept}`].join("\n"),
);
if (violations.length > 0) Deno.exitCode = 1;
