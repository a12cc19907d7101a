import assert from "node:assert/strict";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { git } from "../../exec/git/git.ts";
import { remove, writeAtomic } from "../../exec/system/files.ts";
import { openHarness } from "./harness.ts";

Deno.test("the board follows another writer, an edit of architecture.md, and work in place", async () => {
  const root = Deno.realPathSync(Deno.makeTempDirSync());
  try {
    await git(root, ["init", "--initial-branch=main"]);
    for (const setting of [["user.name", "Maintainer"], ["user.email", "maintainer@example.com"]]) {
      await git(root, ["config", ...setting]);
    }
    await git(root, ["commit", "--allow-empty", "--no-gpg-sign", "--message=Begin"]);
    using board = await (await openHarness(root)).openBoard();
    const until = async (holds: () => unknown) => {
      for (let looks = 0; await board.refresh("search"), !holds(); looks++) {
        assert.ok(looks < 1000, `The board never showed ${holds}`);
        await sleep(20);
      }
    };
    await board.refresh();
    assert.deepEqual(board.ids, []);

    const other = await openHarness(root);
    const feature = await other.add("Add a search", { id: "search", track: "strict" });
    await until(() => board.card("search")?.status.status === "pending");
    await feature.addNotes(["Heard"]);
    await until(() => board.card("search")?.feature.entries().some(({ type }) => type === "noted"));
    writeAtomic(join(feature.folder, "architecture.md"), "# Architecture\n\nUse an index.\n");
    await until(() => board.card("search")?.facts.chain.architecture?.text.includes("Use an index"));
    await other.use("search");
    await until(() => board.card("search")?.status.status === "running");
  } finally {
    remove(root);
  }
});
