import { HarnessError } from "../../../core/error.ts";
import { openHarness } from "../../../engine/harness/harness.ts";
import { notice, report, warn } from "../../../exec/system/output.ts";
import { destinationsOf } from "../../../views/traces/destinations.ts";
import { totalOf } from "../../../views/traces/parcels.ts";
import type { Command } from "../command.ts";

const WIDTH = 120;

export function addCommands(program: Command): void {
  const trace = program.command("trace")
    .description("see where a feature's time and tokens went")
    .example("trace add-search");
  trace.command("show <id>", { isDefault: true })
    .description("draw a feature, or those of a Claude Code session")
    .example("trace show add-search")
    .option("--tools", "give each tool call a row")
    .json("print the spans and scores as JSON")
    .action(show);
  trace.command("export [dir]")
    .description("send the backlog to Langfuse or an OTLP collector")
    .example("trace export")
    .option("--dry-run", "count the backlog, and send nothing")
    .option("--follow", "keep exporting until stdin closes")
    .json()
    .action(exportBacklog);
}

async function show(id: string, options: { tools?: boolean; json?: boolean }): Promise<void> {
  const { plainText, stack } = await import("../../../views/text/lines.ts");
  const { traceLines } = await import("../../../views/text/trace.ts");
  const traces = await (await openHarness()).findTraces(id);
  const width = Deno.stdout.isTerminal() ? Deno.consoleSize().columns : WIDTH;
  const draw = (): string => plainText(stack(...traces.map((it) => traceLines(it, width, options.tools))));
  report(options, { traces }, draw);
}

async function exportBacklog(
  dir: string | undefined,
  options: { dryRun?: boolean; follow?: boolean; json?: boolean },
): Promise<void> {
  const { describeExport } = await import("../export_text.ts");
  const harness = await openHarness(dir);
  const { destinations, faults } = destinationsOf(harness.config, Deno.env.toObject());
  if (destinations.length === 0) {
    const isOn = harness.config.observability.enabled;
    const why = faults.join(". ") || (isOn ? "No endpoint is configured" : "observability.enabled is false");
    throw new HarnessError("usage", `${why}. Nothing was sent`, {
      hint: isOn
        ? "Set LANGFUSE_BASE_URL, LANGFUSE_PUBLIC_KEY and LANGFUSE_SECRET_KEY, or OTEL_EXPORTER_OTLP_ENDPOINT"
        : "Change it in harness.config.json",
    });
  }
  const ended = options.follow && !options.dryRun ? endOfInput() : undefined;
  const reports = await Promise.all(destinations.map(async (to) => {
    const exporter = await harness.exporterTo(to);
    if (options.dryRun) return exporter.backlog();
    return ended
      ? exporter.follow(ended)
      : exporter.flush((seconds) => notice(`Waiting ${seconds} s for ${to.label}`));
  }));
  report(options, { destinations: reports, faults }, () => reports.map(describeExport).join("\n"));
  warn(...faults, ...reports.flatMap(({ notes }) => notes));
  if (!options.dryRun && reports.some(({ waiting }) => totalOf(waiting) > 0)) Deno.exitCode = 1;
}

function endOfInput(): AbortSignal {
  const ended = new AbortController();
  Deno.stdin.readable.pipeTo(new WritableStream()).finally(() => ended.abort());
  return ended.signal;
}
