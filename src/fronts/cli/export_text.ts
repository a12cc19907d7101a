// The state of the export, as `trace export` and `doctor` put it.
import { HarnessError } from "../../core/error.ts";
import { plural } from "../../core/text.ts";
import { openHarness } from "../../engine/harness/harness.ts";
import type { Backlog, ExportReport } from "../../engine/traces/export.ts";
import { type Finding, info, warning } from "../../tools/install/doctor/finding.ts";
import type { Site } from "../../tools/install/site.ts";
import { type Counts, totalOf } from "../../views/traces/parcels.ts";
import { destinationsOf } from "../../views/traces/destinations.ts";
import { LANES } from "../../views/traces/parcels.ts";

export function describeExport(report: Backlog | ExportReport): string {
  const { destination, waiting, troubles } = report;
  const reasons = Object.values(troubles).map(({ reason, until = 0 }) =>
    `It ${reason}${until > Date.now() ? `; no next try before ${new Date(until).toISOString()}` : ""}`
  );
  return [
    ..."sent" in report && totalOf(report.sent) > 0
      ? [`Sent ${describeCounts(report.sent)} to ${destination}`]
      : [],
    totalOf(waiting) > 0
      ? `Waiting for ${destination}: ${describeCounts(waiting)}`
      : `Nothing waits for ${destination}`,
    ...new Set(reasons),
  ].join(". ");
}

/** Asks no collector. */
export async function exportFindings({ root, repository }: Site): Promise<Finding[]> {
  if (!repository) return [];
  try {
    const harness = await openHarness(root);
    const { config } = harness;
    const { destinations, faults } = destinationsOf(config, Deno.env.toObject());
    const findings = faults.map((fault) => warning("export_invalid", fault));
    for (const to of destinations) {
      const backlog = await (await harness.exporterTo(to)).backlog();
      const hint = totalOf(backlog.waiting) > 0 ? "Run: agent-harness trace export" : undefined;
      const isStuck = Object.keys(backlog.troubles).length > 0;
      findings.push((isStuck ? warning : info)("export_backlog", describeExport(backlog), hint));
    }
    return findings;
  } catch (error) {
    if (!(error instanceof HarnessError)) throw error;
    return [info("export_backlog", `The export's backlog is unknown: ${error.message}`)];
  }
}

function describeCounts(counts: Counts): string {
  return LANES.filter((lane) => counts[lane] > 0).map((lane) => plural(counts[lane], lane)).join(", ");
}
