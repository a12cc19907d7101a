// What is the user's own: their files under specs/, their uncommitted documents, their fork and their `nohup`.
import assert from "node:assert/strict";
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

Deno.test("a request may name only documents that are committed", async () => {
  await using project = await TestProject.create({ files: { ".gitignore": "notes/\n", "clean.md": "a\n" } });
  for (const path of ["docs/my brief.md", "notes/é.txt", "README.md"]) {
    project.write(path, "New\n");
    const { code, stderr } = await project.try("queue", "add", `Do as ./${path} says.`);
    assert.ok(code !== 0 && stderr.includes(`names ${path.replace("é.txt", "")}`), stderr);
  }
  await project.run("queue", "add", "Write new.md as `clean.md` says");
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
  for (const [trap, isStopped] of [["", true], ["trap '' HUP;", false]]) {
    await using project = await TestProject.create();
    const asked = Promise.withResolvers();
    const signalled = Promise.withResolvers();
    await using server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async () => {
      asked.resolve();
      await signalled.promise;
      return new Response();
    });
    const agent = { command: ["node", "-e", `fetch("http://127.0.0.1:${server.addr.port}")`] };
    project.configure({ providers: { scripted: agent } });
    await project.queue();
    const loop = project.spawn(["sh", "-c", `${trap} exec agent-harness loop`]);
    await asked.promise;
    loop.kill("SIGHUP");
    signalled.resolve();
    assert.equal((await loop.output()).code === 129, isStopped);
  }
});
