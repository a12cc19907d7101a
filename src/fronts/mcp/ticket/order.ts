// Keeps the ticket tools in order, and their arguments whole.
import type { Parsed } from "../../../core/documents/replies.ts";
import { HarnessError } from "../../../core/error.ts";
import type { FeatureHandle } from "../../../engine/harness/feature_handle.ts";
import { type Reply, withRemark } from "../directions.ts";
import { takeUpOpen } from "../drive.ts";
import type { Context } from "../tool.ts";
import { proceed, TICKET_STEPS } from "./view.ts";

/** Runs `work` only if the host has had the prompt that this tool answers. */
export async function step<Input>(
  context: Context,
  id: string,
  name: string,
  work: (context: Context, feature: FeatureHandle, input: Input) => Promise<Reply>,
  input: NoInfer<Input>,
): Promise<Reply> {
  const feature = await takeUpOpen(context, id);
  const isDue = async (): Promise<boolean> => {
    const role = await context.harness.awaitedRole();
    return role !== undefined && TICKET_STEPS[role].tool === name;
  };
  if (await isDue()) return await work(context, feature, input);
  const reply = await proceed(context, feature);
  if (!await isDue()) throw outOfOrder(name, reply);
  // As when a call is repeated after a crash, and its checks have failed meanwhile.
  return withRemark("Nothing of this call was stored, since you had not seen this prompt.", reply);
}

export function outOfOrder(name: string, { next_tool, text }: Reply): HarnessError {
  const due = next_tool ? `the next call is ${next_tool}` : "nothing is left to do";
  return new HarnessError("refusal", `${name} is out of order: ${due}\n\n${text}`);
}

/** What an argument lacks is asked for before anything is handed in, so that it spends no attempt. */
export function whole<T>(parsed: Parsed<T>, argument: string): T {
  if (!parsed.problems) return parsed.value;
  throw new HarnessError("usage", parsed.problems.join("\n"), {
    hint: `Nothing was stored. Call again, with ${argument} put right`,
  });
}
