// Fills a workspace's submodules, from the user's own copies where they have them.
import { join } from "node:path";
import { askGit, splitNul } from "../git/git.ts";
import { exists } from "../system/files.ts";

export async function submoduleCommands(checkout: string): Promise<string[][]> {
  const submodule = ["submodule", "--quiet"];
  return [
    [
      "git",
      "-c",
      "protocol.file.allow=always",
      ...await localCopies(checkout),
      ...submodule,
      "update",
      "--init",
      "--recursive",
    ],
    // The remote may be the user's own copy, which nothing is to push to.
    [
      "git",
      ...submodule,
      "foreach",
      "--recursive",
      "for name in $(git remote); do git remote remove $name; done",
    ],
  ];
}

async function localCopies(checkout: string): Promise<string[]> {
  const listing = await askGit(checkout, ["config", "-z", "-f", ".gitmodules", "--get-regexp", "\\.path$"]);
  const settings = await Promise.all(
    splitNul(listing ?? "").map(async (line) => {
      const [key = "", path = ""] = line.split("\n");
      const copy = join(checkout, path);
      if (copy === checkout || !exists(join(copy, ".git"))) return [];
      return ["-c", `${key.replace(/path$/, "url")}=${copy}`, ...await localCopies(copy)];
    }),
  );
  return settings.flat();
}
