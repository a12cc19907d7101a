// A footprint lists what a task may change: paths, folders and globs, relative to the repository.
// @ts-types="@types/picomatch"
import picomatch from "picomatch";

const LOCKFILES: Record<string, string[]> = {
  "package.json": [
    "package-lock.json",
    "npm-shrinkwrap.json",
    "pnpm-lock.yaml",
    "yarn.lock",
    "bun.lock",
    "bun.lockb",
  ],
  "deno.json": ["deno.lock"],
  "deno.jsonc": ["deno.lock"],
  "pyproject.toml": ["uv.lock", "poetry.lock", "pdm.lock"],
  "Pipfile": ["Pipfile.lock"],
  "requirements.txt": [],
  "go.mod": ["go.sum"],
  "Cargo.toml": ["Cargo.lock"],
  "Gemfile": ["Gemfile.lock"],
  "composer.json": ["composer.lock"],
};
const DEPENDENCY_FILES = new Set(Object.entries(LOCKFILES).flat(2));

/** Whether a change to this file calls for the set-up to run again. */
export function declaresDependencies(path: string): boolean {
  return DEPENDENCY_FILES.has(path.slice(path.lastIndexOf("/") + 1));
}

/** The entry as git would spell it, "." for the whole repository, or undefined if it points outside. */
export function normalizeEntry(entry: string): string | undefined {
  const slashed = entry.trim().normalize("NFC").replaceAll("\\", "/");
  if (/^(\/|~\/|[a-z]:\/)/i.test(slashed)) return undefined;
  const segments: string[] = [];
  for (const segment of slashed.split("/")) {
    if (segment === ".." && segments.pop() === undefined) return undefined;
    if (!["", ".", ".."].includes(segment)) segments.push(segment);
  }
  if (segments[0]?.toLowerCase() === ".git") return undefined;
  return segments.length === 0 ? "." : segments.join("/") + (slashed.endsWith("/") ? "/" : "");
}

/** Adds each manifest's lockfiles, beside it and above it, where a workspace keeps them. */
export function withLockfiles(footprint: readonly string[]): string[] {
  const lockfiles = footprint.flatMap((entry) => {
    const segments = entry.split("/");
    const name = segments.pop() ?? "";
    const folders = ["", ...segments.map((_, index) => `${segments.slice(0, index + 1).join("/")}/`)];
    const names = Object.hasOwn(LOCKFILES, name) ? LOCKFILES[name] ?? [] : [];
    return folders.flatMap((folder) => names.map((lockfile) => folder + lockfile));
  });
  return [...new Set([...footprint, ...lockfiles])];
}

/** Entries, some of which may come with exceptions. */
export type Footprint = readonly (string | { entries: readonly string[]; except: readonly string[] })[];

export function covers(footprint: Footprint, path: string): boolean {
  return footprint.some((part) =>
    typeof part === "string"
      ? compile(part).pattern.test(path.normalize("NFC"))
      : covers(part.entries, path) && !covers(part.except, path)
  );
}

/** The footprint as regular expressions, for a process that cannot afford to load a glob library. */
export function patternsOf(footprint: Footprint): string[] {
  return footprint.flatMap((part) =>
    typeof part === "string"
      ? compile(part).pattern.source
      : patternsOf(part.entries).map((pattern) =>
        `^(?!${patternsOf(part.except).join("|") || "$^"})(?:${pattern})`
      )
  );
}

/** The narrower of the first two entries that could name the same file. Errs towards overlap. */
export function overlap(a: readonly string[], b: readonly string[]): string | undefined {
  for (const first of a.map(compile)) {
    for (const second of b.map(compile)) {
      if (reaches(first, second)) return second.entry;
      if (reaches(second, first)) return first.entry;
    }
  }
  return undefined;
}

interface Compiled {
  entry: string;
  pattern: RegExp;
  /** The fixed text before the first wildcard and after the last; a folder has an empty tail. */
  head: string;
  tail: string;
  isOneFile: boolean;
}

function reaches(outer: Compiled, inner: Compiled): boolean {
  if (outer.pattern.test(inner.entry)) return true;
  if (outer.isOneFile || inner.isOneFile) return false;
  return inner.head.startsWith(outer.head) &&
    (inner.tail.endsWith(outer.tail) || outer.tail.endsWith(inner.tail));
}

const compiled = new Map<string, Compiled>();

function compile(entry: string): Compiled {
  const known = compiled.get(entry) ?? analyse(entry);
  compiled.set(entry, known);
  return known;
}

function analyse(entry: string): Compiled {
  if (entry === ".") return { entry, pattern: /^/, head: "", tail: "", isOneFile: false };
  const path = entry.replace(/\/$/, "");
  // Brackets that open a segment are a web framework's route (`[id]`), as parentheses are its groups.
  const glob = path.replace(/(?<=^|\/)\[[^/]*\]|[()+@!|]/g, (text) => text.replace(/[^\w.*-]/g, "\\$&"));
  const pieces = glob.split(/(?<!\\)(?:\*+\/?|\?|\[[^\]]+\]|\{.*,.*\})/).map((p) => p.replaceAll("\\", ""));
  const literal = path.replace(
    /[^\w/-]/g,
    (character) => /[ -~]/.test(character) ? `\\${character}` : character,
  );
  const sources = [`^${literal}(?:/|$)`];
  if (pieces.length > 1) {
    // `bash` lets `*` cross folders, as plans written for the older tool expect.
    const options = { dot: true, bash: true, noextglob: true, nonegate: true, fastpaths: false };
    sources.push(...[glob, `${glob}/**`].map((each) => picomatch.makeRe(each, options).source));
  }
  // `.github` may well be a folder; `a.js` is taken for a file.
  const namesFile = entry === path && /[^/]\.\w+$/.test(path);
  return {
    entry,
    pattern: new RegExp(sources.join("|")),
    head: pieces.length > 1 ? pieces[0] ?? "" : `${path}/`,
    tail: namesFile ? pieces.at(-1) ?? "" : "",
    isOneFile: pieces.length === 1 && namesFile,
  };
}

const MOST_HOPS = 8;

/** The entries, and what each comes to where it names a link or lies below one. */
export function throughLinks(entries: string[], links: Record<string, string>): string[] {
  const follow = (entry: string, hops: number): string[] => {
    const link = Object.keys(links).find((path) => `${entry}/`.startsWith(`${path}/`));
    return [
      entry,
      ...link && hops < MOST_HOPS ? follow(links[link] + entry.slice(link.length), hops + 1) : [],
    ];
  };
  return [...new Set(entries.flatMap((entry) => follow(entry, 0)))];
}
