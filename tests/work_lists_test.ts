// Work that another tool has written down, through the built program.
import assert from "node:assert/strict";
import { InstallRig } from "./support/install_rig.ts";

async function committed(files) {
  const rig = new InstallRig(files);
  await rig.run(["sh", "-c", "git add -A && git commit -qm base"]);
  return rig;
}

async function queued(rig) {
  return JSON.parse((await rig.ok("queue", "list", "--json")).stdout).features.map(({ id }) => id);
}

Deno.test("import queues each open item once, in order, and leaves the other tools' files alone", async () => {
  const story = (title, passes = false) => ({
    id: title,
    title,
    passes,
    acceptanceCriteria: [`${title} works`],
  });
  const files = {
    "prd.json": JSON.stringify({ userStories: [story("Lend", true), story("Remind"), story("List")] }),
    "specs/fines/spec.md": "# Feature Specification: Fines\n",
  };
  using rig = await committed(files);
  await rig.ok("import");
  assert.match((await rig.ok("import", "prd.json")).stdout, /Remind was imported already/);
  assert.deepEqual(await queued(rig), ["remind", "list", "fines-2"]);
  assert.match((await rig.ok("status", "list")).stdout, /Waiting for feature remind/);
  assert.match(rig.read("specs/remind/discovery.md"), /AC1: Remind works/);
  for (const [path, text] of Object.entries(files)) assert.equal(rig.read(path), text);
});

Deno.test("queue add --file makes a feature of each task, or one request if it is given an id", async () => {
  const tasks = ["Lend", "Remind"].map((title, id) => ({ id, title }));
  using rig = await committed({ "tasks.json": JSON.stringify({ master: { tasks } }) });
  await rig.ok("queue", "add", "--file", "tasks.json", "--auto-approve");
  await rig.ok("queue", "add", "--file", "tasks.json", "--id", "whole");
  assert.deepEqual(await queued(rig), ["lend", "remind", "whole"]);
});

Deno.test("an import points to spec-kit's design, which must be committed, and goes on to the next source", async () => {
  using rig = await committed({ "README.md": "Library\n" });
  rig.write("specs/1-fines/spec.md", "# Feature Specification: Fines\n### Acceptance Scenarios\n1. It fines");
  rig.write("specs/1-fines/contracts/api.yaml", "{}\n");
  rig.write("specs/2-loans/spec.md", "# Feature Specification: Loans\nAs specs/2-loans/spec.md says.\n");
  assert.match(
    (await rig.run(["agent-harness", "import"])).stderr,
    /git add -- specs\/1-fines\/contracts\/api\.yaml/,
  );
  assert.deepEqual(await queued(rig), ["loans"]);
  await rig.run(["sh", "-c", "git add specs/1-fines && git commit -qm design"]);
  await rig.ok("import");
  assert.match(rig.read("specs/fines/discovery.md"), /specs\/1-fines\/contracts\/api\.yaml/);
});
