import type { Command } from "commander";
import { HarnessError } from "../../../core/error.ts";
import { type FeatureMetrics, featureMetrics, summarize } from "../../../views/metrics.ts";
import { featureIds, readFacts, readFeature } from "../../../engine/catalog.ts";
import { openProject } from "../../../engine/feature/project.ts";
import { calibrationOf } from "../../../engine/feature/calibration.ts";
import { subcommand } from "../options.ts";
import { notice, report } from "../output.ts";
import { NO_FEATURES } from "../status_text.ts";

const WIDTH = 78;
const CHART_HEIGHT = 11;

export function addMetricsCommand(program: Command): void {
  subcommand(
    program,
    "metrics [id]",
    "show cost, time and first-pass rate, for every feature or for one",
    "metrics",
    "metrics add-order-cancellation --json",
  )
    .option("--json", "print JSON")
    .action(metrics);
}

async function metrics(id: string | undefined, options: { json?: boolean }): Promise<void> {
  const project = await openProject();
  const features: FeatureMetrics[] = [];
  for (const each of id === undefined ? await featureIds(project) : [id]) {
    try {
      const facts = await readFacts(project, each);
      features.push(featureMetrics(facts, (await readFeature(project, each)).entries()));
    } catch (error) {
      // One feature whose files cannot be read does not hide the others.
      if (id !== undefined || !(error instanceof HarnessError)) throw error;
      notice(`error: ${each}: ${error.message}`);
      Deno.exitCode = 2;
    }
  }
  const summary = summarize(features);
  const calibration = calibrationOf(project);
  const { plainText, stack } = await import("../../tui/lines.ts");
  const { budgetLines, featureLines, summaryLines } = await import("../../tui/views/metrics.ts");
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
