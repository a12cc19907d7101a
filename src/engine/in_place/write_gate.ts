// Rules on a tool's write to one file, before it lands.
import { hint, RUN } from "../../core/hint.ts";
import { controlGate, footprintGate, isDocument } from "../../core/write_gates.ts";
import { pathWithin } from "../../exec/system/paths.ts";
import { type Binding, type Guard, noteForeignEdit } from "../feature/binding.ts";
import { refused, type Ruling, type ToolCall } from "../feature/rulings.ts";

/** `file` is absolute. One outside the repository is no gate's concern. */
export async function ruleOnWrite(
  guard: Guard | Binding,
  use: ToolCall,
  file: string,
): Promise<Ruling | undefined> {
  const path = pathWithin(guard.root, file);
  if (path === undefined) return undefined;
  const control = ruleOnControlFile(guard, use, path);
  if (control) return control;
  if (use.by === "other" && "dir" in guard) return void noteForeignEdit(guard, path);
  const refusal = footprintGate(use.calls, path);
  if (!refusal || await isIgnored(guard.root, path)) return undefined;
  if ("dir" in guard && guard.solo) return await ruleOnSoloWrite(guard, path);
  return {
    ...refused(refusal),
    stray: use.calls.some(({ patterns, task }) => patterns && task) ? path : undefined,
  };
}

/** A person may have granted the path since the binding was written. */
async function ruleOnSoloWrite({ root, feature }: Binding, path: string): Promise<Ruling | undefined> {
  const [{ openProject }, { refreshSolo }] = await Promise.all([
    import("../feature/project.ts"),
    import("./use.ts"),
  ]);
  const solo = await refreshSolo(await openProject(root));
  const refusal = solo && footprintGate([solo], path);
  const next = hint`do the task without this file, or ask for it: ${RUN.widen(feature)}`;
  return refusal && refused({ ...refusal, next });
}

/** `path` is from the root. */
export function ruleOnControlFile({ feature }: Guard, { by }: ToolCall, path: string): Ruling | undefined {
  if (by !== "subagent" && isDocument(feature, path)) {
    const evidence = `${path} is a person's to edit, and an edit voids the approval`;
    return {
      decision: "asked",
      rule: "control",
      evidence,
      next: hint`the user decides; then ${RUN.next}`,
    };
  }
  const refusal = controlGate(feature, path);
  return refusal && refused(refusal);
}

/** An ignored file is in no changeset. */
async function isIgnored(root: string, path: string): Promise<boolean> {
  const { tryGit } = await import("../../exec/git/git.ts");
  return (await tryGit(root, ["--no-literal-pathspecs", "check-ignore", "--quiet", "--", `./${path}`])).ok;
}
