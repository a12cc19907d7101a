import { GRADES } from "../../../core/grades.ts";
import { openHarness } from "../../../engine/harness/harness.ts";
import type { VerifyOptions } from "../../../engine/verify/verify.ts";
import { notice, report } from "../../../exec/system/output.ts";
import { interruption } from "../../../exec/system/signals.ts";
import { describeVerification } from "../../shared/verify_text.ts";
import type { Command, Json } from "../command.ts";

export function addCommands(program: Command): void {
  program.command("verify [rev]")
    .description("check from git alone that a commit, or a range, is what was checked and reviewed")
    .example("verify feature/add-order-cancellation")
    .example("verify origin/main..HEAD --rerun")
    .option("--rerun", "run the recorded checks and proofs again; they are the commit's own code")
    .choice("--require <grade>", "the least grade that each criterion must have", GRADES)
    .option("--allow-unrecorded", "list the commits that people made by hand, and pass them")
    .json()
    .action(async (revision: string | undefined, flags: VerifyOptions & Json) => {
      using stop = interruption();
      const options = { ...flags, signal: stop.signal, onProgress: notice };
      const result = await (await openHarness()).verify(revision, options);
      report(flags, result, () => describeVerification(result, revision));
      if (!result.ok) Deno.exitCode = 1;
    });
}
