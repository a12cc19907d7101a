// The optional backstop in git's own pre-commit hook, which also meets a commit made outside Claude Code.
import { messageOf } from "../../core/error.ts";
import { describeRefusal } from "../../core/refusal.ts";
import { markedBinding, refused, uphold } from "../../engine/harness/hooks.ts";
import { gateStaged } from "../../engine/harness/hooks.ts";
import { notice } from "../../exec/system/output.ts";

/** Returns the exit code. Git runs its hooks at the top of the checkout. */
export async function preCommit(): Promise<number> {
  try {
    const binding = markedBinding(Deno.cwd());
    const refusal = binding && await gateStaged(binding.root);
    if (!binding || !refusal) return 0;
    await uphold(binding, { tool: "pre-commit", by: "other", calls: [] }, refused(refusal));
    notice(`agent-harness: ${describeRefusal(refusal)}`);
  } catch (error) {
    notice(`agent-harness: the commit gate could not decide: ${messageOf(error)}`);
  }
  return 1;
}
