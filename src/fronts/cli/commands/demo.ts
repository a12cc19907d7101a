import { dirname } from "node:path";
import { shellWord } from "../../../core/text.ts";
import { openHarness } from "../../../engine/harness/harness.ts";
import { isExecutable } from "../../../exec/system/executable.ts";
import { notice, print, table } from "../../../exec/system/output.ts";
import { selfCommand } from "../../../exec/system/self.ts";
import { interruption } from "../../../exec/system/signals.ts";
import { Command } from "../command.ts";
import type { Fronts } from "../fronts.ts";
import { isInteractive } from "../terminal.ts";

export function addCommands(program: Command, fronts: Fronts): void {
  program.command("demo")
    .description("watch the loop work on a sample repository, with a scripted agent")
    .example("demo")
    .action(() => demo(fronts));
}

/** Seconds for each call of the scripted agent, so that a person can follow. */
const PACE = 1.2;

async function demo(fronts: Fronts): Promise<void> {
  const played = await (isInteractive() ? playOnScreen(fronts) : playPlainly(fronts));
  print(`\nThe sample stays in ${played.folder} until you delete it. To carry on there:\n`);
  print(whatNext(played).map((line) => `  ${line}`).join("\n"));
}

interface Played {
  folder: string;
  /** How far sales-tax has come. */
  stage: "unfinished" | "parked" | "done" | "landed";
}

async function playOnScreen(fronts: Fronts): Promise<Played> {
  using stop = interruption();
  const { createSample } = await import("../demo_sample.ts");

  const folder = await createSample({ pace: PACE });
  const harness = await openHarness(folder);
  await fronts.playDemo(harness, stop.signal);
  const { status, landed } = await harness.readStatus("sales-tax");
  Deno.exitCode = stop.exitCode ?? 0;
  if (landed) return { folder, stage: "landed" };
  return { folder, stage: status === "parked" || status === "done" ? status : "unfinished" };
}

async function playPlainly(fronts: Fronts): Promise<Played> {
  const { createSample, REQUESTS } = await import("../demo_sample.ts");
  const folder = await createSample();
  notice("The agent in this demo is a script: no model is called, and nothing is spent.");
  notice("Git, the checks and the grades are real. Two requests are queued in a sample repository:\n");
  notice(table(Object.entries(REQUESTS), "  "));

  const program = new Command();
  for (const group of [import("./loop.ts"), import("./report.ts"), import("./land.ts")]) {
    (await group).addCommands(program, fronts);
  }
  Deno.chdir(folder);
  for (const words of [["loop"], ["report"], ["land", "--all"]]) {
    notice(`\n$ agent-harness ${words.join(" ")}`);
    if (Deno.exitCode === 0) await program.parseAsync(words, { from: "user" });
  }
  return { folder, stage: "parked" };
}

function whatNext({ folder, stage }: Played): string[] {
  const [program = ""] = selfCommand();
  const enter = [
    ...isExecutable("agent-harness") ? [] : [`export PATH=${shellWord(dirname(program))}:"$PATH"`],
    `cd ${shellWord(folder)}`,
  ];
  if (stage === "unfinished") return [...enter, "agent-harness"];
  const answer = [
    "agent-harness status sales-tax",
    'agent-harness answer sales-tax "8.5%"',
    "agent-harness loop",
  ];
  return [
    ...enter,
    ...stage === "parked" ? answer : [],
    ...stage === "landed" ? [] : ["agent-harness land --all"],
    "echo Scone,12,2.00 | sh receipt.sh --tax",
  ];
}
