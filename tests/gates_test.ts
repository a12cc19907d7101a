// The gates of an active feature, met through the installed hook lines with real git.
import assert from "node:assert/strict";
import { join } from "node:path";
import {
  assertAllowed,
  assertRefused,
  ClientSession,
  initialised,
  started,
  Subagent,
} from "./support/client_session.ts";
import { PASS, plan } from "./support/scripted_agent.ts";

const DEVELOPER = "specialist-backend";
const eventsOf = (project, type) => project.journal().filter((entry) => entry.type === type);

Deno.test("before the review, commits and a person's commands are stopped", async (t) => {
  await using project = await initialised({ config: { loop: {} } }, "--git-hook");
  await project.git("config", "alias.ci", "commit -a");
  await project.git("init", "--quiet", "../other");
  const session = await started(project);

  await t.step("every spelling of a commit is refused", async () => {
    for (
      const command of [
        "git -C . commit",
        "git -c k=v commit",
        "X=1 git commit",
        "/usr/bin/git commit",
        "true && (echo $(bash -c 'git commit'))",
        "git \\\n commit",
        "git ci",
        "git merge x",
        "git cherry-pick x",
        "git revert x",
        "gh pr create",
        "gh -R o/r pr new",
        "cd ../missing; git commit",
      ]
    ) assertRefused(await session.ask(command), /\[commit\]/, command);
    assertRefused(await session.before("PowerShell", { command: "git commit" }), /\[commit\]/);
  });
  await t.step("what only looks like one is allowed", async () => {
    for (
      const command of [
        'echo "git commit"',
        'git log --grep="git commit"',
        "cat <<EOF\ngit commit\nEOF\n# git commit",
        "git commit --dry-run",
        "git commit-graph verify",
        "git merge --abort",
        "git -C ../other commit",
        "cd ../other && git commit",
      ]
    ) assertAllowed(await session.ask(command), command);
  });
  await t.step("git's own hook refuses a commit from a terminal", async () => {
    const { code, stderr } = await project.exec(["git", "commit", "--allow-empty", "-m", "x"]);
    assert.equal(code, 1);
    assert.match(stderr, /\[commit\]/);
  });
  await t.step("the chain, the config and the hook settings are no agent's to write", async () => {
    const chain = ["review.a.1.json", "approvals.json", "state.json", "task-graph.json", "context-pack.md"];
    for (
      const path of [
        ...chain.map((name) => `specs/f/${name}`),
        "harness.config.json",
        ".claude/settings.json",
      ]
    ) {
      assertRefused(await session.edit(path), /\[control\]/, path);
    }
    for (
      const command of [
        "echo {} > specs/f/approvals.json",
        "sed -i s/a/b/ harness.config.json",
        "rm specs/_active.json",
      ]
    ) {
      assertRefused(await session.ask(command), /\[control\]/, command);
    }
    assertAllowed(await session.ask("cat specs/f/plan.md harness.config.json"));
    assert.equal((await session.edit("specs/f/plan.md")).decision, "ask");
    assertRefused(await session.ask("agent-harness submit < verdict.json"), /\[verdict\]/);
  });
  await t.step("the person is asked about their own commands", async () => {
    for (const words of ["approve f", "requeue f", "clear", "init --force", "version ack-deps f"]) {
      assert.equal((await session.ask(`true && agent-harness ${words}`)).decision, "ask", words);
    }
    project.configure({ loop: { auto_approve: true } });
    // It would also confirm a change or raise a budget. `next` signs a plan by itself.
    assert.equal((await session.ask("agent-harness approve f")).decision, "ask");
  });
  await t.step("the dispatch gates apply however a specialist is dispatched", async () => {
    for (
      const [tool, subagent_type, prompt] of [
        ["Agent", DEVELOPER, "**FEATURE:** f\n**TASK-ID:** a"],
        ["Task", DEVELOPER, "Build it"],
        ["Agent", "general-purpose", "FEATURE: f\nTASK-ID: a"],
      ]
    ) assertRefused(await session.before(tool, { subagent_type, prompt }), /\[R1\]/, prompt);
    assertAllowed(await session.before("Agent", { subagent_type: "Explore", prompt: "Look around" }));
  });
  await t.step("a gate that cannot decide refuses, and other calls go on", async () => {
    project.write("harness.config.json", "{");
    assertRefused(await session.ask("git commit"), /\[undecided\].*harness.config.json/);
    assertRefused(await session.before("Agent", { subagent_type: "planner", prompt: "" }), /\[undecided\]/);
    assertAllowed(await session.ask("npm test"));
  });
});

Deno.test("parallel subagents are each held to their own footprint", async (t) => {
  const config = { circuit_breaker: { footprint_violations: { halt: 9 } } };
  await using project = await initialised(
    { config, files: { ".gitignore": "tmp/\n", "src/keep.txt": "" } },
    "--git-hook",
  );
  Deno.symlinkSync("../README.md", join(project.root, "src/link"));
  await project.commitAll("Link");
  project.write("check.sh", "! grep -rs BROKEN src # mine\n");
  const session = await started(project);
  await session.runTo("tasks", plan("a", { id: "b", footprint: ["src/b.txt", "src/l*"] }));
  assertRefused(await session.before("Agent", { subagent_type: DEVELOPER, prompt: "Go" }), /no TASK-ID/);
  const [a, b] = await Promise.all([session.dispatch(DEVELOPER, "a"), session.dispatch(DEVELOPER, "b")]);

  await t.step("their own files, scratch files and a linked repository are no violation", async () => {
    assertAllowed(await b.edit("src/b.txt"));
    for (const path of ["src/a.txt", "../scratch.txt", "tmp/ignored.txt"]) {
      assertAllowed(await a.edit(path), path);
    }
    Deno.symlinkSync(project.root, session.dir = join(project.scratch, "linked"));
    assertAllowed(await a.edit("src/a.txt"));
    session.dir = project.root;
    assert.deepEqual(eventsOf(project, "strayed"), []);
  });
  await t.step("a write outside is refused before it lands, and counted once", async () => {
    const twice = { ...a.fields, tool_use_id: "seen-by-two-hooks" };
    for (const _ of [1, 2]) assertRefused(await session.edit("src/b.txt", twice), /footprint of task a/);
    const notebook = { notebook_path: `${project.root}/src/../x.ipynb` };
    assertRefused(await session.before("NotebookEdit", notebook, a.fields), /x\.ipynb/);
    assertRefused(
      await session.before("Edit", { file_path: `${project.root}/src/link` }, b.fields),
      /README\.md/,
    );
    assertRefused(await session.edit("src/a.txt"), /only a dispatched developer/);
    assertRefused(await a.ask("git stash"), /\[commit\]/);
    assertRefused(await a.ask("agent-harness next"), /\[role\]/);
    const strays = eventsOf(project, "strayed").map(({ task, files }) => `${task} ${files}`);
    assert.deepEqual(strays, ["a src/b.txt", "a x.ipynb", "b README.md"]);
  });
  await t.step("a subagent may discard its own changes, and nobody else's", async () => {
    for (
      const command of [
        "git checkout -- .",
        "git clean -fd",
        "git reset --hard",
        "git restore src/b.txt",
        "git checkout main",
      ]
    ) {
      assertRefused(await a.ask(command), /could discard/, command);
    }
    assertRefused(await a.ask("npm publish"), /unreviewed/);
    for (const command of ["git checkout HEAD -- src/a.txt", "git clean -nd"]) {
      assertAllowed(await a.ask(command), command);
    }
  });
  await t.step("another session is not held to the task", async () => {
    const other = new ClientSession(project, "session-2");
    assertAllowed(await other.edit("theirs.txt"));
    project.write("theirs.txt", "theirs\n");
    assert.deepEqual(await other.fire("Stop"), {});
    assert.match((await other.bash("agent-harness next")).stderr, /Another session has agents at work/);
  });
  await t.step(
    "a write by the shell is caught on the diff, and left for its author to take back",
    async () => {
      await a.bash("echo a > src/a.txt");
      await b.bash("echo b > src/b.txt; sed -i s/Sample/Changed/ README.md; rm src/keep.txt; echo > new.txt");
      await a.stop("Done.");
      assert.equal((await session.next()).action, "wait");
      await b.stop("Done.");
      assert.deepEqual(eventsOf(project, "strayed").slice(3).map(({ task, files }) => [task, files]), [
        ["b", ["README.md", "new.txt", "src/keep.txt"]],
      ]);
      assert.equal((await project.status()).spend.tokens, 220);
      assert.deepEqual((await session.next()).jobs.map(({ task }) => task), ["b"]);
      assert.equal(project.read("README.md"), "# Changed\n");
      const again = await session.dispatch(DEVELOPER, "b");
      await again.bash(/^git apply -R .*/m.exec(again.prompt)[0]);
      await again.stop("Done.");
    },
  );
  await t.step("a verdict counts only from the reviewer that was dispatched for it", async () => {
    assert.deepEqual((await session.next()).jobs.map(({ role }) => role), ["reviewer", "reviewer"]);
    const reviewer = await session.dispatch("reviewer", "a");
    assertRefused(await reviewer.edit("src/a.txt"), /only reads/);
    await new Subagent(session, "reviewer", "another-ticket").stop(PASS);
    await a.stop(PASS);
    assert.equal((await project.try("submit", "README.md")).code, 1);
    assert.ok(!eventsOf(project, "judged").some(({ source }) => source === "review"));
    await reviewer.stop(PASS);
  });
  await t.step("the user's edits and the other session's stay out of the commit", async () => {
    assert.equal((await session.runTo()).action, "complete");
    assertRefused(await session.ask("git add -A && git commit -m x"), /differ .* in: check.sh, theirs.txt/);
    assert.equal((await session.bash("agent-harness complete")).code, 0);
    assert.deepEqual(await project.committedFiles(), ["src/a.txt", "src/b.txt"]);
    assert.equal(await project.git("status", "--porcelain"), " M check.sh\n?? theirs.txt");
  });
});

Deno.test("after the review, only the reviewed change may be committed", async (t) => {
  await using project = await initialised({ files: { "specs/openapi/api.yaml": "a: 1\n" } }, "--git-hook");
  const session = await started(project);
  assert.equal((await session.runTo()).action, "complete");

  await t.step("not a part of it, nor with an edit on the way", async () => {
    assertRefused(await session.ask("git add src/a.txt && git commit -m x"), /differ .* in: src\/b.txt/);
    assertRefused(await session.ask("git commit -am x"), /differ/);
    for (const edit of ["echo x >> src/a.txt", "sed -i s/a/b/ src/a.txt", "npm run format"]) {
      assertRefused(await session.ask(`${edit} && git add -A && git commit -m x`), /cannot be told/, edit);
    }
    assertRefused(await session.ask("gh pr create"), /not committed yet/);
    assert.equal(await project.git("diff", "--cached", "--name-only"), "");
  });
  await t.step("not once a file is changed or added, until the final stages have run again", async () => {
    project.write("src/a.txt", "changed\n");
    project.write("extra.txt", "new\n");
    assertRefused(
      await session.ask("git add -A && git commit -m x"),
      /since the review: extra.txt, src\/a.txt/,
    );
    assert.equal((await session.bash("agent-harness complete")).code, 1);
    assert.deepEqual((await session.next()).jobs, [{
      role: "reviewer",
      task: "integration",
      agent: "reviewer",
    }]);
    assert.equal((await session.runTo()).action, "complete");
  });
  await t.step("a commit by hand takes the record with it, and ends the gates", async () => {
    assertRefused(
      await session.ask("git add -A && git commit -m x"),
      /differ from the reviewed change in: extra.txt/,
    );
    Deno.removeSync(join(project.root, "extra.txt"));
    const { code, stderr } = await session.bash(`git add -A && git commit -m "$(cat <<'EOF'\nAdd f\nEOF\n)"`);
    assert.equal(code, 0, stderr);
    assertAllowed(await session.ask("gh pr create"));
    assert.equal((await project.record()).journal.at(-1).type, "sealed");
    assert.deepEqual(await project.committedFiles(), ["src/a.txt", "src/b.txt"]);
    assert.equal((await project.status()).status, "done");
    assert.equal(await project.git("status", "--porcelain"), "");
    assertAllowed(await session.edit("specs/openapi/api.yaml"));
    assert.equal((await session.bash("git commit --allow-empty -m more")).code, 0);
  });
});

Deno.test("a commit that a script makes is noticed, and trips the breaker", async () => {
  await using project = await initialised({ files: { "ship.sh": "git commit --allow-empty -m early\n" } });
  const session = await started(project);
  await session.bash("sh ship.sh");
  const { action, question } = await session.next();
  assert.equal(action, "ask");
  assert.match(question.reasons[0], /^unreviewed_commit:/);
  assert.equal((await project.status()).health, "tripped");

  await project.git("reset", "--soft", "main");
  await project.run("requeue", "f");
  assert.equal((await session.next()).action, "dispatch");
});
