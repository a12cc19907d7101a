// The edits that release a feature: its version, wherever that is kept, and its changelog entry.
import semver from "semver";
import { oneLine, printable } from "../../core/text.ts";
import type { Tree } from "../../core/tree.ts";
import { addRelease, latestRelease, removeRelease } from "./changelog.ts";
import { changelogPath, readChangelog } from "./changelog_layout.ts";
import type { DependencyChange } from "./dependencies.ts";
import type { Level } from "./impact.ts";
import { hasPendingBreak } from "./pending_break.ts";
import { releaseTool } from "./release_tools.ts";
import { projectVersion, readVersionFiles, setVersion, type VersionFiles } from "./version_files.ts";

export interface Released {
  level: Level;
  /** The feature's id. */
  feature: string;
  title: string;
  changes: readonly DependencyChange[];
}

export interface BumpOptions extends Released {
  /** An ISO date, or a timestamp that starts with one. */
  date: string;
  /** What else the release holds: other features, of no higher level, and a break that someone has committed. */
  others?: Released[];
  breaks?: boolean;
  /** Set to work out again the edits of a bump that was made. */
  version?: string;
}

export interface Bump {
  previous: string;
  version: string;
  /** The whole new text of each file that changes. */
  edits: Map<string, string>;
}

interface Versioned {
  files: VersionFiles;
  changelog?: { file: string; text: string };
  version: string | undefined;
}

const NOTE_LENGTH = 200;

/** No file is created: a project without a changelog gets only a version, and one without a version is skipped. */
export async function planBump(tree: Tree, options: BumpOptions): Promise<Bump | { skipped: string }> {
  const tool = await releaseTool(tree);
  if (tool) return { skipped: `the project's versions come from ${tool}` };
  const { files, changelog, version: previous } = await readVersioned(tree);
  if (tree.paths.includes("go.mod") && projectVersion(files) === undefined) {
    return { skipped: "the project's versions come from git tags" };
  }
  if (previous === undefined) return { skipped: "the project keeps no version at its top level" };
  // The release takes in what is listed as unreleased. Below 1.0, a break moves the second number.
  const breaks = options.level !== "major" &&
    (options.breaks || changelog && hasPendingBreak(changelog.file, changelog.text));
  const step = !breaks ? options.level : previous.startsWith("0.") ? "minor" : "major";
  // Three digits at most, since a larger first number is a year.
  const version = /^\d{1,3}\.\d+\.\d+$/.test(previous) && (options.version ?? semver.inc(previous, step));
  if (!version) return { skipped: `the version "${oneLine(previous)}" is not a plain MAJOR.MINOR.PATCH` };

  const edits = setVersion(files, previous, version);
  for (const { level, feature, title, changes } of [options, ...options.others ?? []]) {
    if (!changelog) break;
    const entry = {
      version,
      level,
      date: options.date.slice(0, 10),
      summary: `${level === "major" ? "Breaking: " : ""}${note(title) || note(feature)} (${note(feature)})`,
      dependencies: [...new Set(changes.map(describe))].map(note),
    };
    edits.set(changelog.file, addRelease(changelog.file, edits.get(changelog.file) ?? changelog.text, entry));
  }
  // Bytes that could not be decoded would be written back as this character.
  const [garbled] = [...await tree.read([...edits.keys()])].find(([, text]) => text.includes("\uFFFD")) ?? [];
  return garbled ? { skipped: `${garbled} is not UTF-8 text` } : { previous, version, edits };
}

/**
 * The edits that take a bump back out of `tree`. `before` and `after` are the trees on either side of that bump.
 * Later edits are kept, and so is a version that someone has changed since.
 */
export async function undoBump(
  tree: Tree,
  bump: { before: Tree; after: Tree },
): Promise<Map<string, string>> {
  const [now, before, after] = await Promise.all([
    readVersioned(tree),
    readVersioned(bump.before),
    readVersioned(bump.after),
  ]);
  const edits = new Map<string, string>();
  if (!before.version || !after.version || before.version === after.version) return edits;
  for (const [file, text] of setVersion(now.files, after.version, before.version)) {
    const [was, bumped] = [before.files.get(file), after.files.get(file)];
    if (was === undefined || was !== bumped) {
      edits.set(file, was !== undefined && now.files.get(file) === bumped ? was : text);
    }
  }
  if (now.changelog && before.changelog && after.changelog) {
    const [{ file, text }, was, bumped] = [now.changelog, before.changelog.text, after.changelog.text];
    const undone = text === bumped ? was : removeRelease(file, text, after.version, was, bumped);
    if (undone !== text) edits.set(file, undone);
  }
  return edits;
}

async function readVersioned(tree: Tree): Promise<Versioned> {
  const files = await readVersionFiles(tree);
  const file = changelogPath(tree.paths);
  const text = file && (await tree.read([file])).get(file);
  if (!file || text === undefined) return { files, version: projectVersion(files) };
  const version = projectVersion(files) ?? latestRelease(readChangelog(file, text))?.version;
  return { files, changelog: { file, text }, version };
}

function describe({ name, from, to, kind }: DependencyChange): string {
  const dependency = `\`${name.slice(name.indexOf(":") + 1)}\``;
  if (kind === "added") return `Add the dependency ${dependency} \`${to}\``;
  return kind === "removed"
    ? `Remove the dependency ${dependency}`
    : `Update ${dependency} from \`${from}\` to \`${to}\``;
}

/** One line that cannot open a heading, a code block or a comment. */
function note(text: string): string {
  return oneLine(printable(text), NOTE_LENGTH).replace(/^(?:#|```|~~~)|<(?=!--)|^</g, "\\$&");
}
