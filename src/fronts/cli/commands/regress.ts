import type { CastFlags } from "../../../agents/casting.ts";
import { describeSpend } from "../../../core/budget.ts";
import type { Outcome } from "../../../core/replay.ts";
import { oneLine, plural } from "../../../core/text.ts";
import { describeFinding, errorsOf } from "../../../core/verdict.ts";
import type { Case } from "../../../engine/feature/cases.ts";
import { openHarness } from "../../../engine/harness/harness.ts";
import type { Replayed } from "../../../engine/regress/replay.ts";
import type { ListedCase } from "../../../engine/regress/select.ts";
import { notice, print, report, table } from "../../../exec/system/output.ts";
import { interruption } from "../../../exec/system/signals.ts";
import { addSpend } from "../../../views/metrics.ts";
import { narrate } from "../../../views/narration.ts";
import { dollars } from "../../shared/options.ts";
import type { Command, Json } from "../command.ts";
import { confirm } from "../offer.ts";
import { addCastFlags } from "./loop_flags.ts";

interface RunFlags extends CastFlags, Json {
  yes?: boolean;
  dryRun?: boolean;
  maxCost?: number;
}

const NO_CASES = "There is no case yet. Each failed review and each escalation becomes one";

export function addCommands(program: Command): void {
  const regress = program.command("regress")
    .description("run past failures again, to test a change")
    .example("regress run");
  regress.command("list [cases...]")
    .description("list the cases, or those of some features")
    .example("regress list")
    .json()
    .action(list);
  const replay = regress.command("run [cases...]")
    .description("replay cases with today's prompts and providers; exits 1 if any got worse")
    .example("regress run --yes --max-cost 5")
    .example("regress run add-search/api.1 --reviewer codex")
    .option("-y, --yes", "spend without asking")
    .option("--dry-run", "show the cost, and run nothing")
    .option("--max-cost <usd>", "stop once this run has spent so many dollars", dollars)
    .json();
  addCastFlags(replay).action(run);
  regress.command("drop <cases...>")
    .description("remove cases whose verdict was wrong")
    .example("regress drop add-search/api.1")
    .action(drop);
}

async function list(names: string[], options: Json): Promise<void> {
  const harness = await openHarness();
  const cases = await harness.withResolutions(await harness.selectCases(names));
  const heading = ["CASE", "CLASS", "ATTEMPTS", "RESOLUTION", "REPLAYS", "FINDING"];
  report(options, { cases }, () => cases.length > 0 ? table([heading, ...cases.map(rowOf)]) : NO_CASES);
}

async function drop(names: string[]): Promise<void> {
  const harness = await openHarness();
  for (const each of await harness.selectCases(names)) {
    await harness.dropCase(each);
    print(`Dropped ${each.id}`);
  }
}

async function run(names: string[], flags: RunFlags): Promise<void> {
  const harness = await openHarness();
  const selected = await harness.selectCases(names);
  const cases = selected.filter(({ replay }) => replay);
  const skipped = selected.filter(({ replay }) => !replay).map(({ id }) => id);
  const estimate = addSpend(cases.flatMap(({ replay }) => replay ?? []));
  const plan = `${plural(cases.length, "case")} to replay. When recorded, they took ` +
    `${plural(estimate.calls, "agent call")}: ${describeSpend(estimate)}`;
  if (skipped.length > 0) notice(`Skipping what no prompt decided: ${skipped.join(", ")}`);
  if (flags.dryRun || cases.length === 0) {
    return report(flags, { estimate, skipped, results: [] }, () => selected.length > 0 ? plan : NO_CASES);
  }
  notice(plan);
  if (flags.maxCost && estimate.unknown_cost > 0) {
    notice("--max-cost cannot count calls whose cost is unknown");
  }
  if (!flags.yes) confirm();

  using stop = interruption();
  const results = await harness.replayCases(cases, {
    cast: flags,
    maxCostUsd: flags.maxCost,
    signal: stop.signal,
    onEntry(entry, facts, { id }) {
      const line = narrate(entry, facts);
      if (line) notice(`${id}  ${line}`);
    },
  });
  const spend = addSpend(results);
  report(flags, { estimate, skipped, results, spend }, () => describeResults(cases, results));
  const has = (wanted: string): boolean => results.some(({ comparison }) => comparison === wanted);
  Deno.exitCode = stop.exitCode ?? (has("worse") ? 1 : has("unknown") ? 2 : 0);
}

function rowOf({ id, failure_class, attempts, resolution, replay, verdict, park }: ListedCase): string[] {
  const [finding] = verdict ? errorsOf(verdict) : [];
  const point = oneLine(finding ? describeFinding(finding) : park?.question ?? "", 60);
  return [id, failure_class, String(attempts || "-"), resolution ?? "-", replay?.kind ?? "-", point];
}

function describeResults(cases: Case[], results: Replayed[]): string {
  const rows = results.map(({ id, comparison, outcome }, index) => {
    const { kind, failure_class } = cases[index] ?? {};
    const recorded = `${kind === "review" ? "failed" : "escalated"} (${failure_class})`;
    return [id, comparison, recorded, describeOutcome(outcome)];
  });
  const tally = [...Map.groupBy(results, ({ comparison }) => comparison)].map(([name, all]) =>
    `${all.length} ${name}`
  );
  const summary = `${tally.join(", ")}. Spent: ${describeSpend(addSpend(results))}`;
  return `${table([["CASE", "RESULT", "RECORDED", "NOW"], ...rows])}\n\n${summary}`;
}

function describeOutcome(outcome: Outcome): string {
  if (outcome.status === "passed") return "passed";
  if ("failure_class" in outcome) {
    return `${outcome.status} (${outcome.failure_class}): ${oneLine(outcome.detail, 80)}`;
  }
  return `${outcome.status === "no_reply" ? "no usable reply" : "not run"}: ${oneLine(outcome.detail, 300)}`;
}
