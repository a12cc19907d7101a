// The `.git` of a private clone. It borrows the user's objects, and has its own refs, config and hooks, and no remote.
// Whoever works there can rewrite it, so the harness writes it afresh for each step and never takes orders from it.
import { cpSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { gitPath } from "../git/commit.ts";
import { git, splitNul } from "../git/git.ts";
import type { Repository } from "../git/repository.ts";
import { exists, listFolder } from "../system/files.ts";

/** What ties a config to its own repository, or lets it reach a server. */
const NOT_INHERITED =
  /^(?:(?:branch|credential|gc|http|include|includeif|index|maintenance|remote|submodule|url)\.|extensions\.(?!objectformat)|lfs\.storage|core\.(?:bare|filemode|fsmonitor|hookspath|repositoryformatversion|sparsecheckout.*|splitindex|untrackedcache|worktree)$)/;

const COPIED = ["shallow", "info/attributes", "info/exclude", "git-crypt"];

export interface GitFolder {
  /** `objects` is a folder of those that the user's repository lacks. */
  write(dir: string, head: { branch: string; commit: string; objects: string }): void;
}

/** The folders that `write` needs, outermost first. To remove and make them for each step would be slow. */
export function gitFolders(branch: string): string[] {
  const refs = `.git/refs/heads/${branch}`;
  return [
    ...refs.matchAll(/\//g).map(({ index }) => refs.slice(0, index)),
    ".git/objects",
    ".git/objects/info",
  ];
}

export async function readGitFolder({ root, commonDir }: Repository): Promise<GitFolder> {
  // Git resolves each `includeIf` here, which it could not do for a clone that lies elsewhere.
  const [listing, refs, hooks] = await Promise.all([
    git(root, ["config", "--list", "-z"]),
    git(root, [
      "for-each-ref",
      "--format=%(objectname) %(refname)",
      "refs/heads",
      "refs/remotes",
      "refs/tags",
    ]),
    gitPath(root, "hooks"),
  ]);
  const settings = splitNul(listing).map((line): [string, string] => {
    const [key = "", ...value] = line.split("\n");
    return [key, value.length > 0 ? value.join("\n") : "true"];
  });
  const hooksPath = new Map(settings).get("core.hookspath");
  const hasTrackedHooks = hooksPath !== undefined && !isAbsolute(hooksPath) && !/^~|^\.\./.test(hooksPath);
  const config = formatConfig([
    ...settings.filter(([key]) => !NOT_INHERITED.test(key)),
    ["core.repositoryformatversion", "1"],
    ["core.hookspath", hasTrackedHooks ? hooksPath : ".git/hooks"],
    ["core.fsmonitor", ""],
    ["gc.auto", "0"],
    ["maintenance.auto", "false"],
    ["submodule.active", "."],
  ]);
  const copies = [
    ...COPIED.map((name) => [join(commonDir, name), name] as const).filter(([path]) => exists(path)),
    ...listFolder(hooks).filter(({ name, isFile }) => isFile && !name.endsWith(".sample"))
      .map(({ name }) => [join(hooks, name), `hooks/${name}`] as const),
  ];

  return {
    write(dir, { branch, commit, objects }) {
      const files = {
        "HEAD": `ref: refs/heads/${branch}\n`,
        "config": config,
        "packed-refs": refs && `${refs}\n`,
        "objects/info/alternates": `${join(commonDir, "objects")}\n${objects}\n`,
        [`refs/heads/${branch}`]: `${commit}\n`,
      };
      for (const [name, text] of Object.entries(files)) {
        Deno.writeTextFileSync(join(dir, ".git", name), text, { createNew: true });
      }
      for (const [path, name] of copies) {
        if (exists(path)) cpSync(path, join(dir, ".git", name), { recursive: true, dereference: true });
      }
    },
  };
}

function formatConfig(settings: [key: string, value: string][]): string {
  const quote = (text: string): string => `"${text.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
  return settings.map(([key, value]) => {
    const [section, ...middle] = key.split(".");
    const name = middle.pop();
    return `[${section}${middle.length > 0 ? ` ${quote(middle.join("."))}` : ""}]\n\t${name} = ${
      quote(value)
    }\n`;
  }).join("");
}
