// The loop beside a user's checkout: their edits, their hooks, their set-up, and agents that use git.
import assert from "node:assert/strict";
import { join } from "node:path";
import { TestEngine } from "./support/engine.ts";
import { PROGRAM, TestProject } from "./support/project.ts";
import { plan } from "./support/scripted_agent.ts";

Deno.test("an agent's commits and branches are judged by content, and its writes elsewhere are not its work", async () => {
  await using project = await TestEngine.create();
  const unmerged = await project.git("commit-tree", "-p", "main", "-m", "Theirs", "main^{tree}");
  project.agent.script.reviewer = async ({ cwd }) => {
    await project.exec(["git", "merge", "--no-commit", "--strategy=ours", "--no-ff", unmerged], { cwd });
  };
  project.agent.script.developer = async (call) => {
    call.write(`src/${call.task}.txt`, "work\n");
    project.write("src/elsewhere.txt", "in the user's checkout\n");
    const script = call.task === "a"
      ? "git add -A && git commit -qm mine"
      : "git switch -qc side && git add -A && git commit -qm mine && git reset -q HEAD^";
    await project.exec(["sh", "-c", script], { cwd: call.cwd });
    return "Committed.";
  };
  await project.queuePlanned(plan("a", "b"));
  await project.loopUntilDone();
  assert.deepEqual(await project.committedFiles(), ["src/a.txt", "src/b.txt"]);
  assert.equal(await project.git("rev-list", "--count", "main..feature/f"), "1");
  assert.equal(await project.git("branch", "--list", "side"), "");
});

Deno.test("deletions, modes, links and odd names are committed as they were reviewed", async () => {
  await using project = await TestEngine.create({
    name: "My Projects (é)",
    files: {
      "src/gone.txt": "x",
      "src/file": "x",
      "src/run.sh": "x",
      "lib/moved/x": "x",
      "lib/emptied/x": "x",
      ".gitignore": "*.log\nspecs/\n",
    },
    script: {
      developer(call) {
        for (const name of ["gone.txt", "file"]) Deno.removeSync(join(call.cwd, "src", name));
        Deno.chmodSync(join(call.cwd, "src/run.sh"), 0o755);
        Deno.symlinkSync("run.sh", join(call.cwd, "src/link"));
        for (const name of ["moved", "emptied"]) {
          Deno.renameSync(join(call.cwd, "lib", name), join(call.cwd, "lib", `${name}-to`));
          Deno.symlinkSync(`${name}-to`, join(call.cwd, "lib", name));
        }
        Deno.renameSync(join(call.cwd, "lib/emptied/x"), join(call.cwd, "lib/emptied/y"));
        for (const name of ["file/in", '-日本 *\n".txt', "debug.log"]) call.write(`src/${name}`, "x");
        call.write("specs/f/review.a.1.json", "forged");
        return "Done.";
      },
    },
  });
  await project.queuePlanned(plan({ id: "a", footprint: ["src/", "lib/", "docs/"] }));
  await project.loopUntilDone();
  assert.equal(
    await project.git("ls-tree", "-r", "--name-only", "feature/f", "lib"),
    "lib/emptied\nlib/emptied-to/y\nlib/moved\nlib/moved-to/x",
  );
  const listing = await project.git("ls-tree", "-rz", "--format=%(objectmode)", "feature/f", "src");
  assert.equal(listing, ["100644", "100644", "120000", "100755", ""].join("\0"));
  assert.equal(
    await project.git("ls-tree", "-r", "--name-only", "feature/f", "specs"),
    "specs/f.intoto.jsonl",
  );
  assert.match(project.read("specs/f/review.a.1.json"), /"pass"/);
});

Deno.test("the user's uncommitted and staged edits are untouched, unseen and not in the commit", async () => {
  await using project = await TestProject.create({ files: { "src/a.txt": "base\n" } });
  project.write("src/a.txt", "BROKEN, and mine\n");
  project.write("README.md", "staged\n");
  await project.git("add", "README.md");
  project.write("notes.txt", "untracked\n");
  const before = await project.git("status", "--porcelain", "--branch");
  await project.queuePlanned();
  // As when a git hook or alias starts the loop.
  const env = { GIT_DIR: join(project.root, ".git"), GIT_INDEX_FILE: join(project.root, ".git/index") };
  assert.equal((await project.exec([PROGRAM, "loop"], { env })).code, 0);
  assert.equal(await project.git("status", "--porcelain", "--branch"), before);
  assert.equal(project.read("src/a.txt"), "BROKEN, and mine\n");
  assert.deepEqual(await project.committedFiles(), ["src/a.txt"]);
});

Deno.test("the run goes on while the user stashes, cleans, switches branch, commits and collects garbage", async () => {
  await using project = await TestEngine.create();
  const meddlings = [
    "echo x > mine.txt && git stash -uq",
    "git clean -fdxq",
    "git switch -qc other && echo x > theirs.txt && git add -A && git commit -qm Theirs",
    "git stash -aq",
    "git gc -q --prune=now && git worktree prune && git clean -fdxq",
    "git clean -fdxq",
  ];
  const codes = [];
  const meddle = async () => void codes.push((await project.exec(["sh", "-c", meddlings.shift()])).code);
  for (const role of ["interviewer", "researcher", "planner", "developer", "reviewer"]) {
    project.agent.script[role] = meddle;
  }
  await project.queue();
  await project.loopUntilDone();
  assert.deepEqual(codes, Array(6).fill(0));
  assert.equal(await project.git("diff", "--name-only", "main", "other"), "theirs.txt");
  assert.equal(await project.git("rev-parse", "feature/f^"), await project.git("rev-parse", "main"));
  await project.git("merge", "--no-edit", "feature/f");
  assert.ok(project.has("specs/f/discovery.md") && project.has("src/a.txt"));
  await project.git("fsck", "--no-dangling");
});

Deno.test("the workspace gets its ignored files, its submodule and its install step first", async () => {
  await using library = await TestProject.create({ files: { "lib.txt": "library\n" } });
  await using project = await TestEngine.create({
    files: { ".gitignore": ".env\n", "check.sh": "cat .env vendor/lib.txt installed/tool\n" },
    config: { workspace: { copy: [".env"], setup: "mkdir -p installed && cp .env installed/tool" } },
  });
  await project.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.root, "vendor");
  await project.commitAll("Add the library");
  await project.queuePlanned();
  assert.match((await project.loopUntilParked()).evidence[0], /no "\.env"/);
  project.write(".env", "KEY=1\n");
  await project.feature().requeue();
  await project.loopUntilDone();
  assert.deepEqual(await project.committedFiles(), ["src/a.txt"]);
});

Deno.test("set-up runs again for a changed manifest, whose lockfile comes with it", async () => {
  await using project = await TestEngine.create({
    files: { "package.json": "{}\n", "package-lock.json": "{}\n" },
    script: {
      developer(call) {
        for (const name of ["package.json", "package-lock.json"]) {
          call.write(name, `{"n": ${call.attempt}}\n`);
        }
        return "Done.";
      },
    },
  });
  project.configure({ workspace: { setup: "! grep 1 package.json" } });
  await project.queuePlanned(plan({ id: "a", footprint: ["package.json"] }));
  await project.loopUntilDone();
  assert.match(
    project.agent.calls[1].prompt,
    /Check "setup" .* exited 1/,
    "the work itself broke the set-up",
  );
  assert.deepEqual(await project.committedFiles(), ["package-lock.json", "package.json"]);
});

Deno.test("a set-up that fails for reasons of its own is reported as that, and spends no attempt", async () => {
  await using project = await TestEngine.create();
  const offline = join(project.root, "offline");
  project.configure({ workspace: { setup: `if test -e ${offline}; then echo No network; exit 1; fi` } });
  project.agent.script.developer = (call) => {
    project.write("offline", "");
    call.write("package.json", "{}\n");
    return "Done.";
  };
  await project.queuePlanned(plan({ id: "a", footprint: ["package.json"] }));
  const { reasons, evidence } = await project.loopUntilParked();
  assert.deepEqual(reasons, ["setup_failed"]);
  assert.match(evidence[0], /No network/);
  Deno.removeSync(offline);
  await project.feature().requeue();
  await project.loopUntilDone();
  assert.deepEqual(project.agent.log(), ["developer:a", "reviewer:a", "reviewer:integration"]);
});

Deno.test("a refusal by an untracked husky hook is reported, and an answer sends a developer to mend it", async () => {
  await using project = await TestEngine.create({ files: { ".gitignore": ".husky/_\n" } });
  await project.git("config", "core.hooksPath", ".husky/_");
  const hook = "#!/bin/sh\ngrep -q licence src/a.txt || { echo No licence header; exit 1; }\n";
  project.write(".husky/_/pre-commit", hook, 0o755);
  await project.queuePlanned();
  const { reasons, evidence } = await project.loopUntilParked();
  assert.deepEqual([reasons, evidence], [["commit_hook"], ["No licence header"]]);
  assert.equal(await project.git("branch", "--list", "feature/*"), "");

  project.agent.script.developer = (call) => {
    call.write("src/a.txt", "licence\n");
    return "Done.";
  };
  await project.feature().answer("Add the header");
  await project.loopUntilDone();
  assert.match(project.agent.calls[3].prompt, /No licence header/);
  assert.deepEqual(project.agent.log().slice(3), ["developer:integration", "reviewer:integration"]);
});

for (const [kind, ending] of [["stages its rewrite", "git add src"], ["rewrites and fails", "exit 1"]]) {
  Deno.test(`after a hook that ${kind}, the new tree is checked and reviewed before it is committed`, async () => {
    await using project = await TestEngine.create();
    project.gitHook("pre-commit", `grep -q tidy src/a.txt && exit 0\necho tidy > src/a.txt\n${ending}`);
    await project.queuePlanned();
    await project.loopUntilDone();
    assert.deepEqual(project.agent.log().slice(2), ["reviewer:integration", "reviewer:integration"]);
    assert.match(project.agent.calls[3].prompt, /^\+tidy$/m);
    assert.equal(await project.git("show", "feature/f:src/a.txt"), "tidy");
  });
}

Deno.test("a hook that tidies the chain's own files, and fails for having done so, is run again", async () => {
  await using project = await TestEngine.create({ config: { record: { documents: true } } });
  project.gitHook(
    "pre-commit",
    "grep -q ' $' specs/f/plan.md || exit 0\nsed -i 's/ *$//' specs/f/plan.md\nexit 1",
  );
  await project.queuePlanned(`${plan("a")}\nA note. \n`);
  await project.loopUntilDone();
  assert.equal(project.agent.calls.length, 3);
});

Deno.test("a hook that rewrites every time parks the feature, and nothing is committed", async () => {
  await using project = await TestEngine.create();
  project.gitHook("pre-commit", "echo again >> src/a.txt; git add src");
  await project.queuePlanned();
  assert.deepEqual((await project.loopUntilParked()).reasons, ["commit_hook_rewrites"]);
  assert.equal(await project.git("branch", "--list", "feature/*"), "");
});

Deno.test("when git cannot commit, the cause is named, the work is kept and a rerun costs nothing", async () => {
  await using project = await TestEngine.create();
  await project.queuePlanned();
  const stallsOn = async (cause: RegExp) => {
    assert.match(await project.loopFaults(), cause);
    const { status, hold_up } = await project.status();
    assert.equal(status, "pending");
    assert.match(hold_up, cause);
  };
  await project.git("config", "user.name", "");
  assert.match(await project.loopFaults(), /git config user\.name/);
  assert.deepEqual(project.agent.calls, []);
  await project.git("config", "user.name", "Tester");

  project.write(".git/refs/heads/feature/f.lock", "");
  await stallsOn(/f\.lock/);
  Deno.removeSync(join(project.root, ".git/refs/heads/feature/f.lock"));

  await project.git("branch", "feature/f", await project.git("commit-tree", "-m", "Theirs", "HEAD^{tree}"));
  await stallsOn(/not this feature's/);
  await project.git("branch", "-m", "feature/f", "theirs");

  // The loop commits in a worktree of its own, so a lock on the user's index is no obstacle.
  project.write(".git/index.lock", "");
  await project.loopUntilDone();
  assert.ok(project.has(".git/index.lock"));
  assert.equal(project.agent.calls.length, 3);
});

Deno.test("a branch of the user's under the feature's name is not taken for the feature's", async () => {
  await using project = await TestEngine.create();
  await project.queuePlanned();
  await project.git("switch", "--quiet", "--create", "feature/f/mine");
  assert.match(await project.loopFaults(), /feature\/f\/mine' exists/);
  assert.equal(await project.git("rev-parse", "HEAD"), await project.git("rev-parse", "main"));
});

Deno.test("a reviewed tree that is committed by hand closes the feature, and its documents are not lost", async () => {
  await using project = await TestEngine.create();
  project.agent.script.reviewer = async ({ task, cwd }) => {
    const commit = `git commit -q --amend -m Mine && git push -q "${project.root}" HEAD:refs/heads/feature/f`;
    if (task === "integration") await project.exec(["sh", "-c", commit], { cwd });
  };
  await project.queuePlanned();
  await project.loopUntilDone();
  assert.equal(await project.git("log", "-1", "--format=%s", "feature/f"), "Mine");
  assert.ok(project.has("specs/f/plan.md"));
});

Deno.test("after a merge, status knows the feature in this checkout and in a fresh clone", async () => {
  await using project = await TestEngine.create({ onDisk: true });
  await project.queuePlanned();
  await project.loopUntilDone();
  const { changeset } = project.journal().findLast(({ type }) => type === "judged");
  assert.match(
    await project.git("log", "-1", "feature/f"),
    RegExp(`Feature: f\\s+Harness-Changeset: ${changeset}`),
  );
  await project.git("merge", "feature/f");
  assert.equal((await project.status()).next, null);

  const cwd = join(project.scratch, "clone");
  await project.git("clone", "-q", ".", cwd);
  const inClone = (...args: string[]) => project.exec(["agent-harness", ...args], { cwd: join(cwd, "src") });
  const [{ status, tasks, spend }] = JSON.parse((await inClone("status", "--json")).stdout).features;
  // The record holds no spend.
  assert.deepEqual([status, tasks.map((task) => task.status), spend.calls], ["done", ["done", "done"], 0]);
  assert.equal((await inClone("requeue", "f")).code, 1);
  assert.match((await inClone("loop")).stdout, /Nothing to do/);
  assert.equal(await project.git("-C", cwd, "status", "--porcelain", "--ignored"), "");
});
