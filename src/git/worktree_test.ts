import assert from "node:assert/strict";
import { basename, join } from "node:path";
import { scratchRepository } from "../../scripts/corpus.ts";
import { listFolder, remove, writeAtomic } from "../system/files.ts";
import { git } from "./git.ts";
import { Worktree } from "./worktree.ts";

Deno.test("removing our worktrees takes their stubs too, and leaves the user's stale ones", async () => {
  using repository = await scratchRepository((root) => writeAtomic(join(root, "a.txt"), "a"));
  const { root, commonDir } = repository;
  const [name, records] = [basename(root), join(commonDir, "worktrees")];
  await git(root, ["worktree", "add", "--detach", join(root, "theirs", name)]);
  remove(join(root, "theirs"));
  await Worktree.add(repository, join(root, "ours", name), "HEAD");
  for (const stub of [`${name}7`, "unrelated"]) Deno.mkdirSync(join(records, stub));

  await Worktree.removeUnder(repository, join(root, "ours"));

  assert.deepEqual(new Set(listFolder(records).map(({ name }) => name)), new Set([name, "unrelated"]));
});
