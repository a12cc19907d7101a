// Trees made from plain objects, in a throwaway repository.
import { Snapshots } from "../../src/exec/git/snapshots.ts";
import { codeRepository } from "./code_repository.ts";

/** Each set of files is laid over the last, and null deletes one. */
export function treesOf(...steps: Parameters<typeof codeRepository>[0][]) {
  const repo = codeRepository({}, { commit: false });
  Deno.mkdirSync(repo.stateDir);
  const trees = steps.map((files) => {
    repo.commit(files);
    return repo.git("rev-parse", "HEAD^{tree}");
  });
  return {
    snapshots: new Snapshots(repo),
    trees,
    read: (tree: string, path: string) => repo.git("show", `${tree}:${path}`),
    show: (object: string) => repo.git("show", object),
    [Symbol.dispose]: repo[Symbol.dispose],
  };
}
