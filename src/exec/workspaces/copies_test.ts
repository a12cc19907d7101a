import assert from "node:assert/strict";
import { join } from "node:path";
import { AgentRig } from "../../../tests/support/agent_rig.ts";
import { copiesOf } from "./copies.ts";
import { SuppliedFiles } from "./supplied_files.ts";

Deno.test("copied files lead nowhere outside the workspace, and are put back once touched", () => {
  using rig = new AgentRig();
  const { checkout, workspace: dir, folder } = rig;
  const outside = rig.write(join(folder, "original"), "mine");
  rig.write(join(checkout, "local/tool/cli.js"), "tool");
  const links = {
    "local/data": outside,
    "local/self": ".",
    "local/gone": "nowhere",
    "local/bin": "tool/cli.js",
  };
  for (const [path, target] of Object.entries(links)) Deno.symlinkSync(target, join(checkout, path));
  const files = new SuppliedFiles({ folder, dir });
  const place = () => files.place(copiesOf(checkout, ["local"], dir), ["local/"], () => false);

  place();
  assert.equal(Deno.realPathSync(join(dir, "local/self/bin")), join(dir, "local/tool/cli.js"));
  rig.write(join(dir, "local/self/data"), "edited");
  rig.write(join(dir, "local/tool/extra.js"), "");
  assert.equal(Deno.readTextFileSync(outside), "mine");

  place();
  assert.equal(Deno.readTextFileSync(join(dir, "local/data")), "mine");
  assert.deepEqual([...Deno.readDirSync(join(dir, "local/tool"))].map(({ name }) => name), ["cli.js"]);
});
