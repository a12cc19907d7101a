// Puts a gate's ruling on record, from a hook.
import type { Guard } from "../feature/binding.ts";
import { recordRuling, type Ruling, type ToolCall } from "../feature/rulings.ts";

/** Records the ruling and returns it, or returns undefined if the feature turns out to be over. */
export async function uphold(guard: Guard, use: ToolCall, ruling: Ruling): Promise<Ruling | undefined> {
  if (guard.rulings) {
    const { tool, id, session } = use;
    Deno.writeTextFileSync(guard.rulings, `${JSON.stringify({ ...ruling, tool, id, session })}\n`, {
      append: true,
    });
    return ruling;
  }
  const [{ openProject }, { Active }] = await Promise.all([
    import("../feature/project.ts"),
    import("./active.ts"),
  ]);
  // A config that cannot be read loses the record, and must not lose the refusal.
  const project = await openProject(guard.root).catch(() => undefined);
  if (!project) return ruling;
  using active = (await Active.open(project)).active;
  if (!active) return undefined;
  await recordRuling(active.feature, use, ruling);
  return ruling;
}
