// What is the user's own: their files under specs/, their uncommitted documents, their fork and their `nohup`.
import assert from "node:assert/strict";
import { assertRequestIsReadable } from "../src/engine/feature/named_documents.ts";
import { routeOf } from "../src/exec/git/remotes.ts";
import { TestProject } from "./support/project.ts";

Deno.test("an id is refused if its folder is someone else's, here or only on the base", async () => {
  await using project = await TestProject.create({ files: { "specs/gone/plan.md": "# Ours\n" } });
  await project.git("rm", "-rq", "specs/gone");
  project.write("specs/kit/plan.md", "# Ours\n");
  project.draft(undefined, "mixed");
  project.write("specs/mixed/tasks.md", "# Ours\n");
  for (const id of ["gone", "kit", "mixed"]) {
    const { stderr } = await project.try("queue", "add", "Greet", "--id", id);
    assert.match(stderr, new RegExp(`specs/${id}/ holds something else`));
  }
  await project.queuePlanned();
});

Deno.test("a request may name only documents that agents will see, and any ordinary file", async () => {
  const files = { ".gitignore": "notes/\ndist/\nkey.json\n", "docs/clean.md": "a\n", "app.ts": "a\n" };
  await using project = await TestProject.create({ files: { ...files, "package.json": "{}" } });
  await project.git("branch", "old");
  project.write("docs/later.md", "New\n");
  project.write("later.ts", "New\n");
  await project.git("add", "docs", "later.ts");
  await project.git("commit", "-qm", "Later");
  const written = "docs/my brief.md,notes/é.txt,README.md,api/a.proto,ideas/new/one.md,app.ts,package.json," +
    ".env,key.json,dist/index.html,dist/README.md,lib/x/CHANGELOG.md,lib/x/index.ts,lib/x/clean.md,todo";
  for (const path of written.split(",")) project.write(path, "{ }\n");
  const opened = { repository: { root: project.root }, config: { workspace: { copy: [] } } };
  const refusal = (request: string) =>
    assertRequestIsReadable(opened, request, "old", []).then(() => "", (e) => `${e.message} ${e.hint}`);
  for (
    const [request, said] of [
      ["Do as ./docs/my brief.md says.", /git add -- 'docs\/my brief.md' /],
      [`See ${project.root}/notes/é.txt`, /é\.txt.*workspace\.copy/],
      ["As in `README.md`:12", /git add -- README.md /],
      ["按照api/a.proto实现", /names api\/a\.proto,/],
      ["As described in ideas/new/.", /names ideas\/new\/one\.md,/],
      ["See one.md", /names ideas\/new\/one\.md,/],
      ["See docs/later.md", /on the base/],
      ["Write new.md in docs/ as clean.md says, and add a CHANGELOG.md and an index.ts", /^$/],
      ["Make app.ts read .env and key.json, add later.ts and a todo script to package.json", /^$/],
      ["Build dist/index.html into dist/, as https://example.com/README.md says", /^$/],
    ]
  ) assert.match(await refusal(request), said, request);

  assert.match((await project.try("queue", "add", "See one.md")).stderr, /names ideas/);
  await project.queue();
  assert.match((await project.try("revise", "f", "See one.md")).stderr, /cannot see ideas/);
  await project.run("revise", "f", "Say so in README.md and docs/later.md");
});

Deno.test("a branch goes to the fork by git's order, and its pull request to the repository that is tracked", async () => {
  await using project = await TestProject.create();
  const route = (target = "main") => routeOf(project.root, "feature/f", target);
  await project.git("remote", "add", "upstream", "https://github.com/them/app.git");
  await project.git("remote", "add", "origin", "git@work:me/app.git");
  await project.git("remote", "add", "other", "ssh://git@github.com:22/us/app");
  await project.git("config", "branch.main.remote", "upstream");
  const upstream = { base: "main", baseRemote: "upstream", repo: "them/app" };
  assert.deepEqual(await route(), { ...upstream, pushRemote: "upstream", fork: undefined });
  await project.git("config", "remote.pushDefault", "other");
  assert.deepEqual(await route(), { ...upstream, pushRemote: "other", fork: "us" });
  await project.git("config", "branch.main.pushRemote", "origin");
  assert.deepEqual(await route("upstream/main"), { ...upstream, pushRemote: "origin", fork: "me" });
});

Deno.test("a hangup stops the loop, unless it runs under nohup", async () => {
  // A child inherits a signal that is ignored, as when these tests run under nohup, but not one that is heard.
  const hear = () => {};
  Deno.addSignalListener("SIGHUP", hear);
  using _hearing = { [Symbol.dispose]: () => Deno.removeSignalListener("SIGHUP", hear) };
  for (const [trap, code] of [["", 129], ["trap '' HUP;", 0]]) {
    await using project = await TestProject.create();
    await project.queue();
    const loop = project.spawn(["sh", "-c", `${trap} exec agent-harness loop --until discovery`]);
    project.agent.script.interviewer = async () => {
      loop.kill("SIGHUP");
      // With a reply, the loop could end of itself before it hears the signal.
      if (code !== 0) await loop.status;
    };
    assert.equal((await loop.output()).code, code);
  }
});
