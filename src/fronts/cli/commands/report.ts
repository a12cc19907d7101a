import { InvalidArgumentError } from "commander";
import { openHarness } from "../../../engine/harness/harness.ts";
import { report } from "../../../exec/system/output.ts";
import { describeReport } from "../../shared/report_text.ts";
import type { Command } from "../command.ts";

const MINUTES: Record<string, number> = { m: 1, h: 60, d: 24 * 60, w: 7 * 24 * 60 };

export function addCommands(program: Command): void {
  program.command("report")
    .description("what needs you, and what has been finished")
    .example("report")
    .example("report --since 3d")
    .option(
      "--since <time>",
      "a date, or a span such as 8h (default: a day, and all that has yet to land)",
      time,
    )
    .json()
    .action(async (flags: { since?: Date; json?: boolean }) => {
      const result = await (await openHarness()).report(flags.since);
      report(flags, result, describeReport);
      if (result.errors.length > 0) Deno.exitCode = 2;
    });
}

function time(text: string): Date {
  const [, count, unit = ""] =
    /^(\d+(?:\.\d+)?) ?([mhdw])(?:in|our|ay|eek)?s?$/.exec(text.trim().toLowerCase()) ?? [];
  const date = count
    ? new Date(Date.now() - Number(count) * (MINUTES[unit] ?? 0) * 60_000)
    : new Date(/^\d{4}-\d\d-\d\d/.test(text) ? text.replace(/^.{10}$/, "$&T00:00") : NaN);
  if (!Number.isNaN(date.getTime())) return date;
  throw new InvalidArgumentError(
    "Expected a span such as 8h or 3d, or a date such as 2026-03-01 or 2026-03-01T22:00.",
  );
}
