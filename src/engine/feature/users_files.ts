// Refuses a new feature that would overwrite the user's files, or be built without one that it names.
import { isAbsolute, join, relative, resolve } from "node:path";
import { chainFolder, DRAFTS } from "../../core/chain.ts";
import { parsePlan } from "../../core/documents/plan.ts";
import { HarnessError } from "../../core/error.ts";
import { covers } from "../../core/footprint.ts";
import { hint, RUN } from "../../core/hint.ts";
import { oneLine, shellWord } from "../../core/text.ts";
import { git, splitNul } from "../../exec/git/git.ts";
import { listFolder, readText } from "../../exec/system/files.ts";
import type { Project } from "./project.ts";

const DOCUMENT = /\.(?:mdx?|markdown|txt|rst|adoc|org|pdf|docx?|html?|csv|json|ya?ml|png|jpe?g|svg)$/i;
/** The longest path that is looked for, in words. */
const MAX_WORDS = 6;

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

/** Agents work in a clone, which holds only what is committed, and what is `carried` there. */
export async function assertDocumentsAreCommitted(
  { repository: { root } }: Project,
  request: string,
  carried: string[],
): Promise<void> {
  const named = documentsNamedIn(request, root).filter((path) => !covers(carried, path));
  if (named.length === 0) return;
  const status = ["status", "--porcelain", "-z", "--no-renames", "--ignored", "--untracked-files=all", "--"];
  const paths = splitNul(await git(root, [...status, ...named])).map((line) => line.slice(3));
  if (paths.length === 0) return;
  throw new HarnessError(
    "usage",
    `The request names ${oneLine(paths.join(", "), 400)}, but agents see only what is committed`,
    {
      hint: `Put the text in the request, or: git add -f -- ${paths.map(shellWord).join(" ")} && git commit`,
    },
  );
}

/** Files of the checkout, whether named from its top, from the current folder or in full. */
function documentsNamedIn(request: string, root: string): string[] {
  const words = request.split(/[\s"'`“”‘’()<>[\]*,;]+/)
    .map((word) => word.replace(/^@|(?:#[\w-]*|:[\d:-]+)?[.:!?]{0,3}$/g, ""));
  const names = words.flatMap((word, end) =>
    DOCUMENT.test(word)
      ? words.slice(Math.max(0, end + 1 - MAX_WORDS), end + 1).map((_, start, run) =>
        run.slice(start).join(" ")
      )
      : []
  );
  const paths = names.flatMap((name) =>
    [root, Deno.cwd()].map((from) => relative(root, resolve(from, name)))
  );
  return [...new Set(paths)].filter((path) =>
    !path.startsWith("../") && !isAbsolute(path) && isFile(join(root, path))
  );
}

/** Words of a request may be too long for a path, or lead through a file. */
function isFile(path: string): boolean {
  try {
    return Deno.statSync(path).isFile;
  } catch {
    return false;
  }
}
