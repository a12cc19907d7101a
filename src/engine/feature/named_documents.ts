// Refuses a person's words if they name a document that agents, who work in a clone, will not see.
import { basename, dirname, join, relative } from "node:path";
import { HarnessError } from "../../core/error.ts";
import { covers } from "../../core/footprint.ts";
import { hasWork } from "../../core/progress.ts";
import { oneLine, shellWord } from "../../core/text.ts";
import { tipOf } from "../../exec/git/commit.ts";
import { askGit, git, splitNul } from "../../exec/git/git.ts";
import { activeRoot } from "./binding.ts";
import { isInCheckout } from "./elsewhere.ts";
import type { Feature } from "./feature.ts";
import type { Project } from "./project.ts";

const PROSE = /\.(?:mdx?|markdown|txt|rst|adoc|org|pdf|docx?)$/i;
const DATA = /\.(?:html?|csv|json|ya?ml|png|jpe?g|webp|svg|proto|graphql|feature|xlsx?)$/i;
/** Requests speak of these all the time, and do not mean their text. */
const ORDINARY =
  /^\.|\.(?:log|lock|db|sqlite3?|pem|key)$|^(?:package|composer|deno|[jt]sconfig|harness\.config)\.json$|-lock\./;
/** Such a name alone means the one at the top, also if that has yet to be written. */
const CONVENTIONAL = /^(?:README|CHANGELOG|LICENSE|CONTRIBUTING|AGENTS|CLAUDE|index|requirements)\./;

/** `known` are paths that agents get some other way. */
export async function assertRequestIsReadable(
  { repository: { root }, config }: Project,
  request: string,
  base: string,
  known: string[],
): Promise<void> {
  const unseen = (await unseenIn(request, root, () => git(root, listing(base))))
    .filter(({ path }) => !covers([...known, ...config.workspace.copy], path));
  const why = unseen[0]?.why;
  if (!why) return;
  const paths = unseen.filter((each) => each.why === why).map(({ path }) => path);
  const commit = `git add -- ${paths.map(shellWord).join(" ")} && git commit`;
  const remedy = {
    new: commit,
    edited: commit,
    ignored: "list it under workspace.copy in harness.config.json",
    elsewhere: "start from a branch that has it",
  }[why];
  const cause = `agents see only what is committed${why === "elsewhere" ? " on the base" : ""}`;
  throw new HarnessError("usage", `The request names ${oneLine(paths.join(", "), 400)}, but ${cause}`, {
    hint: `Put the text in the request, or: ${remedy}`,
  });
}

/** For words to a feature that exists. If they `requeue` one that has no work yet, its base follows its branch. */
export async function assertNoteIsReadable(feature: Feature, note: string, requeue = false): Promise<void> {
  const { id, home, snapshots, ownPaths, project } = feature;
  const { progress } = feature.facts();
  // In place, agents see the checkout. What has landed is revised by a new feature.
  if (activeRoot(feature.dir) || progress.landed || isInCheckout(home, id)) return;
  const follows = requeue && !hasWork(progress);
  // A closed feature has no snapshots left, but a committed one has its branch.
  const tip = progress.closed && await tipOf(home, feature.branch);
  if (progress.closed && !tip) return;
  const filesOf = (tree: string): Promise<string> =>
    tip ? git(home, listing(tree)) : snapshots.git(listing(tree));
  // What the feature has deleted is still in its history.
  const files = async (): Promise<string> =>
    follows && await askGit(home, listing(progress.base.ref)) ||
    await filesOf(progress.base.commit) + await filesOf(tip ?? progress.accepted);
  const paths = (await unseenIn(note, home, files)).filter(({ path, why }) =>
    why !== "edited" && !covers([...ownPaths, ...project.config.workspace.copy], path)
  ).map(({ path }) => path);
  if (paths.length === 0) return;
  throw new HarnessError("usage", `The agents of ${id} cannot see ${oneLine(paths.join(", "), 400)}`, {
    hint: `Give the text instead of the path${follows ? `, or commit it on ${progress.base.ref}` : ""}`,
  });
}

interface Unseen {
  path: string;
  why: "new" | "edited" | "ignored" | "elsewhere";
}

/** The files of the checkout that `text` names, and that the agents' `files` lack or hold in an older state. */
async function unseenIn(words: string, root: string, files: () => Promise<string>): Promise<Unseen[]> {
  const text = words.normalize("NFC").replaceAll("\\", "/");
  if (!/\.\w|\//.test(text)) return [];
  const list = async (...args: string[]): Promise<string[]> => splitNul(await git(root, args));
  const [status, tracked, seen] = await Promise.all([
    list("status", "--porcelain", "-z", "--no-renames", "--ignored=matching", "--untracked-files=all"),
    list("ls-files", "-z"),
    files().then((listed) => new Set(splitNul(listed))),
  ]);
  const marked = (code: RegExp): string[] => status.filter((it) => code.test(it)).map((it) => it.slice(3));
  const ignored = marked(/^!!/).filter((path) => text.includes(basename(path).normalize("NFC")));
  const inIgnored = ignored.length > 0 ? await list("ls-files", "-z", "--others", "--", ...ignored) : [];
  const fresh = marked(/^(?:\?\?|A[^D]| A)/);
  const namesakes = Map.groupBy(new Set([...seen, ...tracked, ...fresh]), (path) => basename(path));
  const folders = new Set(seen.values().map(dirname));

  const isDocument = (path: string): boolean => PROSE.test(path) || DATA.test(path);
  // A plain word, such as "notes", is no path.
  const byPath = (path: string): boolean =>
    [path, join(root, path), relative(Deno.cwd(), join(root, path))].some((name) =>
      /[./]/.test(name) && mentions(text, name)
    );
  const byName = (name: string): boolean =>
    namesakes.get(name)?.length === 1 && !CONVENTIONAL.test(name) && mentions(text, name);
  const byFolder = (folder: string): boolean =>
    !folders.has(folder) && folder !== "." && (mentions(text, `${folder}/`) || byPath(folder));
  const isNamed = (path: string): boolean =>
    byPath(path) || PROSE.test(path) && (byName(basename(path)) || byFolder(dirname(path)));

  const missing = (paths: string[]): string[] => paths.filter((path) => !seen.has(path));
  const found: [Unseen["why"], string[]][] = [
    ["new", missing(fresh).filter(isNamed)],
    ["edited", marked(/^.?M/).filter((path) => isDocument(path) && byPath(path))],
    // What else is ignored is output, or a secret.
    ["ignored", missing(inIgnored).filter((path) => PROSE.test(path) && byPath(path))],
    ["elsewhere", missing(tracked).filter((path) => isDocument(path) && isNamed(path))],
  ];
  const unseen = found.flatMap(([why, paths]) => paths.map((path) => ({ path, why })));
  return unseen.filter(({ path }, at) =>
    !ORDINARY.test(basename(path)) && unseen.findIndex((first) => first.path === path) === at
  );
}

/** As a whole path. Some languages put no space around it. */
function mentions(text: string, path: string): boolean {
  const name = path.normalize("NFC");
  return text.includes(name) &&
    new RegExp(`(?<![\\w./-])(?:\\./)?${RegExp.escape(name)}(?![\\w/-]|\\.\\w)`).test(text);
}

function listing(tree: string): string[] {
  return ["ls-tree", "-r", "-z", "--name-only", "--end-of-options", tree];
}
