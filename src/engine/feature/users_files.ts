// Refuses a new feature that would overwrite the user's files.
import { join } from "node:path";
import { chainFolder, DRAFTS } from "../../core/chain.ts";
import { parsePlan } from "../../core/documents/plan.ts";
import { HarnessError } from "../../core/error.ts";
import { hint, RUN } from "../../core/hint.ts";
import { oneLine } from "../../core/text.ts";
import { git, splitNul } from "../../exec/git/git.ts";
import { listFolder, readText } from "../../exec/system/files.ts";
import type { Project } from "./project.ts";

/** A person may write the documents first. Anything else in the folder, here or on the base, is not ours. */
export async function assertFolderIsFree(
  { repository: { root } }: Project,
  id: string,
  base: string,
  toWrite: string[],
): Promise<void> {
  const folder = chainFolder(id);
  const committed = splitNul(await git(root, ["ls-tree", "-z", "--name-only", base, "--", folder]));
  const present = listFolder(join(root, folder)).map(({ name }) => name).filter((name) =>
    name !== ".DS_Store"
  );
  const names = [...present, ...committed.map((path) => path.slice(folder.length))];
  const isDrafted = present.includes(DRAFTS.interviewer) ||
    parsePlan(readText(join(root, folder, DRAFTS.planner)) ?? "").tasks.length > 0;
  const drafts = isDrafted ? [...Object.values(DRAFTS), "contracts"] : [];
  const foreign = names.find((name) => !drafts.includes(name) || toWrite.includes(name));
  if (foreign === undefined) return;
  throw new HarnessError("usage", `${folder} holds something else: ${oneLine(foreign)}`, {
    hint: hint`Choose another ${RUN.id}`,
  });
}
