import { type Command, Option } from "commander";
import { GRADES } from "../../../core/grades.ts";
import { openHarness } from "../../../engine/harness/harness.ts";
import type { VerifyOptions } from "../../../engine/verify/verify.ts";
import { notice, report } from "../../../exec/system/output.ts";
import { interruption } from "../../../exec/system/signals.ts";
import { subcommand } from "../../shared/options.ts";
import { describeVerification } from "../../shared/verify_text.ts";

export function addVerifyCommand(program: Command): void {
  subcommand(
    program,
    "verify [rev]",
    "check from git alone that a commit, or a range, is what was checked and reviewed",
    "verify feature/add-order-cancellation",
    "verify origin/main..HEAD --rerun",
  )
    .option("--rerun", "run the recorded checks and proofs again; they are the commit's own code")
    .addOption(
      new Option("--require <grade>", "the least grade that each criterion must have").choices(GRADES),
    )
    .option("--allow-unrecorded", "list the commits that people made by hand, and pass them")
    .option("--json", "print JSON")
    .action(async (revision: string | undefined, flags: VerifyOptions & { json?: boolean }) => {
      using stop = interruption();
      const options = { ...flags, signal: stop.signal, onProgress: notice };
      const result = await (await openHarness()).verify(revision, options);
      report(flags, result, () => describeVerification(result, revision));
      if (!result.ok) Deno.exitCode = 1;
    });
}
