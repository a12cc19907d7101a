import { Command } from "commander";
import { dirname } from "node:path";
import { isExecutable } from "../../system/executable.ts";
import { selfCommand } from "../../system/self.ts";
import { subcommand } from "../options.ts";
import { notice, print, table } from "../output.ts";

export function addDemoCommand(program: Command): void {
  subcommand(program, "demo", "watch the loop work on a sample repository, with a scripted agent", "demo")
    .action(demo);
}

async function demo(): Promise<void> {
  const { createSample, REQUESTS } = await import("../../demo/sample.ts");
  const { addLoopCommand } = await import("./loop.ts");
  const folder = await createSample();
  notice("The agent in this demo is a script: no model is called, and nothing is spent.");
  notice("Git, the checks and the gates are real. Two requests are queued in a sample repository:\n");
  notice(`${table(Object.entries(REQUESTS), "  ")}\n\n$ agent-harness loop`);

  const program = new Command();
  addLoopCommand(program);
  await program.parseAsync(["loop", folder], { from: "user" });

  print(`\nThe sample stays in ${folder} until you delete it. To carry on there:\n`);
  print(whatNext(folder).map((line) => `  ${line}`).join("\n"));
}

function whatNext(folder: string): string[] {
  const [program = ""] = selfCommand();
  return [
    ...isExecutable("agent-harness") ? [] : [`export PATH=${quote(dirname(program))}:"$PATH"`],
    `cd ${quote(folder)}`,
    "agent-harness status sales-tax",
    'agent-harness answer sales-tax "8.5%"',
    "agent-harness loop",
    "git merge feature/bulk-discount",
    "git merge --no-edit feature/sales-tax",
    "echo Scone,12,2.00 | sh receipt.sh --tax",
  ];
}

function quote(path: string): string {
  return /^[\w./-]+$/.test(path) ? path : `'${path.replaceAll("'", "'\\''")}'`;
}
