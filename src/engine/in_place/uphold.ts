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
  // A config or a store that cannot be read loses the record, and must not lose the refusal.
  const opened = await openProject(guard.root).then((project) => Active.open(project)).catch(() => undefined);
  if (!opened) return ruling;
  using active = opened.active;
  if (!active) return undefined;
  await recordRuling(active.feature, use, ruling);
  return ruling;
}
