// Where a branch is pushed, and where its pull request goes. From a fork, the two differ.
import { HarnessError } from "../../core/error.ts";
import { askGit, git } from "./git.ts";

export interface Route {
  pushRemote: string;
  baseRemote: string;
  /** The target, as its own repository names it. */
  base: string;
  /** As gh spells it. Absent if the remote's address names no owner. */
  repo?: string;
  /** The owner of the fork, if the branch is pushed to one. */
  fork?: string;
}

/** A new `branch` has no settings of its own, so it follows those of its `target`, in git's order. */
export async function routeOf(cwd: string, branch: string, target: string): Promise<Route> {
  const remotes = (await git(cwd, ["remote"])).split("\n").filter(Boolean);
  const setting = (key: string): Promise<string | undefined> => askGit(cwd, ["config", key]);
  const first = (...names: (string | undefined)[]): string | undefined =>
    names.find((name) => name && remotes.includes(name));
  const named = remotes.find((name) => target.startsWith(`${name}/`));
  const base = named ? target.slice(named.length + 1) : target;
  const tracked = await setting(`branch.${base}.remote`);
  const pushRemote = first(
    await setting(`branch.${branch}.pushRemote`),
    await setting(`branch.${base}.pushRemote`),
    await setting("remote.pushDefault"),
    named ? undefined : tracked,
    "origin",
    remotes[0],
  );
  if (!pushRemote) {
    throw new HarnessError("operational", "This repository has no remote to push to", {
      hint: "Add one: git remote add origin <url>",
    });
  }
  // What `gh repo set-default` wrote.
  const defaults = await askGit(cwd, ["config", "--get-regexp", "^remote\\..*\\.gh-resolved$", "^base$"]);
  const chosen = /^remote\.(.*)\.gh-resolved /.exec(defaults ?? "")?.[1];
  const baseRemote = first(named, chosen, tracked, "origin") ?? pushRemote;

  const repositoryAt = async (remote: string, key: "url" | "pushurl"): Promise<Hosted | undefined> =>
    hosted(await setting(`remote.${remote}.${key}`)) ??
      hosted(await askGit(cwd, ["remote", "get-url", "--", remote]));
  const to = await repositoryAt(baseRemote, "url");
  const from = await repositoryAt(pushRemote, "pushurl") ?? await repositoryAt(pushRemote, "url");
  const isFork = to && from && to.owner.toLowerCase() !== from.owner.toLowerCase();
  return { pushRemote, baseRemote, base, repo: to?.repo, fork: isFork ? from.owner : undefined };
}

interface Hosted {
  owner: string;
  repo: string;
}

function hosted(url = ""): Hosted | undefined {
  const address = /^(?:\w+:\/\/)?(?:[^@/]+@)?([\w.-]+)(?::\d+\/|[:/])([\w.-]+)\/([\w.-]+?)(?:\.git)?\/?$/;
  const [, host, owner, name] = url.includes(":") && address.exec(url) || [];
  if (!host || !owner) return undefined;
  // An SSH alias, such as `work` or `github.com-work`, is no host that gh knows.
  const isOwnHost = host.includes(".") && !host.includes("github.com");
  return { owner, repo: `${isOwnHost ? `${host}/` : ""}${owner}/${name}` };
}
