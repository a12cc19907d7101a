import { HarnessError } from "../../../core/error.ts";
import { FILE_LIMITS } from "../../../core/limits.ts";
import { openHarness } from "../../../engine/harness/harness.ts";
import { readLimited } from "../../../exec/system/files.ts";
import { report } from "../../../exec/system/output.ts";
import type { Command, Json } from "../command.ts";
import { repeatable, type TermFlags, termsOf, withTermFlags } from "../term_flags.ts";

interface Flags extends TermFlags, Json {
  task?: string;
  only?: string[];
  dropCheck?: string[];
  file?: string;
}

export function addCommands(program: Command): void {
  const command = program.command("amend <id> <reason...>")
    .description("change an approved plan; what goes beyond the accepted terms waits for approve")
    .example('amend add-order-cancellation "also lint" --check "lint: npm run lint"')
    .example('amend add-order-cancellation "the API needs a type" --task api --allow src/types.ts')
    .option("--task <id>", "the task whose bounds change; needed if there are several")
    .option("--file <path>", "replace the whole plan with this file")
    .option("--only <path>", "replace the task's footprint; may be repeated", repeatable)
    .option("--drop-check <name>", "remove one of the plan's own checks", repeatable)
    .json();
  withTermFlags(command, "Additions, each of which may be repeated:").action(run);
}

async function run(id: string, words: string[], flags: Flags): Promise<void> {
  const harness = await openHarness();
  const plan = flags.file === undefined ? undefined : readLimited(flags.file, FILE_LIMITS.document);
  if (flags.file !== undefined && plan === undefined) {
    throw new HarnessError("usage", `There is no file ${flags.file}`, {
      hint: "Check the path after --file",
    });
  }
  const { task, only, dropCheck: dropChecks } = flags;
  const amendment = { ...termsOf(flags), reason: words.join(" "), task, only, dropChecks, plan };
  const amended = await (await harness.take(id)).amend(amendment);
  await harness.refreshSolo();
  report(
    flags,
    { feature: id, ...amended },
    ({ version, loosens }) =>
      version !== null ? `Recorded amendment ${version} of ${id}` : [
        "This goes beyond what was accepted, so the old terms stand for now. It:",
        ...loosens.map((change) => `  ${change}`),
        `A person grants it with: agent-harness approve ${id}`,
      ].join("\n"),
  );
  if (amended.version === null) Deno.exitCode = 1;
}
