import { Command } from "commander";
import { dirname } from "node:path";
import { shellWord } from "../../../core/text.ts";
import { isExecutable } from "../../../exec/system/executable.ts";
import { selfCommand } from "../../../exec/system/self.ts";
import { subcommand } from "../options.ts";
import { notice, print, table } from "../output.ts";
import { interruption } from "../signals.ts";
import { isInteractive } from "../terminal.ts";

export function addDemoCommand(program: Command): void {
  subcommand(program, "demo", "watch the loop work on a sample repository, with a scripted agent", "demo")
    .action(demo);
}

/** Seconds for each call of the scripted agent, so that a person can follow. */
const PACE = 1.2;

async function demo(): Promise<void> {
  const played = await (isInteractive() ? playOnScreen() : playPlainly());
  print(`\nThe sample stays in ${played.folder} until you delete it. To carry on there:\n`);
  print(whatNext(played).map((line) => `  ${line}`).join("\n"));
}

interface Played {
  folder: string;
  /** How far sales-tax has come. */
  stage: "unfinished" | "parked" | "done";
}

async function playOnScreen(): Promise<Played> {
  using stop = interruption();
  const { createSample } = await import("../../demo/sample.ts");
  const { playDemo } = await import("../../tui/demo.ts");
  const folder = await createSample({ pace: PACE });
  const status = (await playDemo(folder, stop.signal)).card("sales-tax")?.status.status;
  Deno.exitCode = stop.exitCode ?? 0;
  return { folder, stage: status === "parked" || status === "done" ? status : "unfinished" };
}

async function playPlainly(): Promise<Played> {
  const { createSample, REQUESTS } = await import("../../demo/sample.ts");
  const { addLoopCommand } = await import("./loop.ts");
  const folder = await createSample();
  notice("The agent in this demo is a script: no model is called, and nothing is spent.");
  notice("Git, the checks and the gates are real. Two requests are queued in a sample repository:\n");
  notice(`${table(Object.entries(REQUESTS), "  ")}\n\n$ agent-harness loop`);

  const program = new Command();
  addLoopCommand(program);
  await program.parseAsync(["loop", folder], { from: "user" });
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
    "git merge feature/bulk-discount",
    "git merge --no-edit feature/sales-tax",
    "echo Scone,12,2.00 | sh receipt.sh --tax",
  ];
}
