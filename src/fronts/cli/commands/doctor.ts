// doctor and compat.
import { messageOf } from "../../../core/error.ts";
import { openHarness } from "../../../engine/harness/harness.ts";
import { explained } from "../../../exec/system/failure.ts";
import { notice, report, table } from "../../../exec/system/output.ts";
import { VERSION } from "../../../exec/system/self.ts";
import { error, type Finding, info } from "../../../tools/install/doctor/finding.ts";
import type { Site } from "../../../tools/install/site.ts";
import type { Command, Json } from "../command.ts";

const UNMET_EXIT_CODE = 3;

export function addCommands(program: Command): void {
  program.command("doctor")
    .description("check that a run could start and the hooks work; exits 1 on an error or warning")
    .argument("[dir]", "the project or plugin", ".")
    .json("print the findings as JSON")
    .example("doctor --json")
    .action(async (dir: string, options: Json) => {
      const { findSite } = await import("../../../tools/install/site.ts");
      const { diagnose } = await import("../../../tools/install/doctor/doctor.ts");
      const { exportFindings } = await import("../export_text.ts");
      const site = await findSite(dir);
      const findings = [...await diagnose(site), ...await storeFindings(site), ...await exportFindings(site)];
      const healthy = findings.every(({ severity }) => severity === "info");
      report(options, { version: VERSION, healthy, findings }, () => table(findings.flatMap(rowsOf)));
      if (!healthy) Deno.exitCode = 1;
    });

  program.command("compat")
    .description(`exit ${UNMET_EXIT_CODE} unless this program meets a version requirement`)
    .requiredOption("--require <version>", "a floor such as 0.2, or a range such as ^0.2")
    .example('compat --require ">=0.1, <0.4"')
    .action(async (options: { require: string }) => {
      const { satisfies } = await import("../../../tools/install/compat.ts");
      if (satisfies(options.require)) return;
      notice(`agent-harness ${VERSION} does not meet the requirement ${JSON.stringify(options.require)}`);
      Deno.exitCode = UNMET_EXIT_CODE;
    });
}

async function storeFindings({ root, repository }: Site): Promise<Finding[]> {
  const harness = repository && await openHarness(root).catch(() => undefined);
  if (!repository || !harness) return [];
  const { url } = harness.config.store;
  try {
    await harness.readQueue();
    const { accessSync, constants, existsSync } = await import("node:fs");
    accessSync(existsSync(repository.stateDir) ? repository.stateDir : repository.commonDir, constants.W_OK);
    return url ? [info("store", "The team's database answers")] : [];
  } catch (cause) {
    return [error(url ? "store_unreachable" : "store_invalid", messageOf(cause), explained(cause)?.hint)];
  }
}

function rowsOf({ severity, code, message, hint }: Finding): string[][] {
  return [[severity, code, message], ...hint ? [["", "", hint]] : []];
}
