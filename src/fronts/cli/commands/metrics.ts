import { HarnessError } from "../../../core/error.ts";
import { openHarness } from "../../../engine/harness/harness.ts";
import { notice, report } from "../../../exec/system/output.ts";
import { type FeatureMetrics, featureMetrics, summarize } from "../../../views/metrics.ts";
import { NO_FEATURES } from "../../shared/status_text.ts";
import type { Command, Json } from "../command.ts";

const WIDTH = 78;
const CHART_HEIGHT = 11;

export function addCommands(program: Command): void {
  program.command("metrics [id]")
    .description("show cost, time and first-pass rate, for every feature or for one")
    .example("metrics")
    .example("metrics add-order-cancellation --json")
    .json()
    .action(metrics);
}

async function metrics(id: string | undefined, options: Json): Promise<void> {
  const harness = await openHarness();
  const features: FeatureMetrics[] = [];
  for (const each of id === undefined ? await harness.featureIds() : [id]) {
    try {
      const feature = await harness.look(each);
      features.push(featureMetrics(feature.facts(), feature.entries()));
    } catch (error) {
      // One feature whose files cannot be read does not hide the others.
      if (id !== undefined || !(error instanceof HarnessError)) throw error;
      notice(`error: ${each}: ${error.message}`);
      Deno.exitCode = 2;
    }
  }
  const summary = summarize(features);
  const calibration = await harness.calibrationOf();
  const { plainText, stack } = await import("../../../views/text/lines.ts");
  const { budgetLines, featureLines, summaryLines } = await import("../../../views/text/metrics.ts");
  report(options, { ...summary, calibration, features }, () => {
    const [first] = features;
    if (!first) return NO_FEATURES;
    if (id === undefined) {
      return plainText(stack(summaryLines(summary, calibration, WIDTH), budgetLines(features)));
    }
    return plainText(stack(
      summaryLines({ ...summary, seconds: {} }, calibration, WIDTH),
      featureLines(first, WIDTH, CHART_HEIGHT),
    ));
  });
}
