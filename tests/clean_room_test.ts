// What is committed was checked where no developer has been, and a run leaves the user's repository as it was.
import assert from "node:assert/strict";
import { join } from "node:path";
import { PIP_FALLBACK } from "../src/exec/environment.ts";
import { TestEngine } from "./support/engine.ts";
import { type Call, fail, PASS, plan } from "./support/scripted_agent.ts";

const SRC = plan({ id: "a", footprint: ["src/"] });

function sh({ cwd }: Call, project: TestEngine, script: string) {
  return project.exec(["sh", "-c", script], { cwd });
}

Deno.test("what no commit can carry goes back to the developer, who finds it there to move", async () => {
  await using project = await TestEngine.create({
    files: {
      ".gitignore": "lib/\nout/\n__pycache__/\n",
      "check.sh": "mkdir -p src/out && touch src/out/made\n",
    },
  });
  project.agent.script.developer = async (call) => {
    await sh(
      call,
      project,
      call.attempt === 1
        ? `mkdir -p src/lib src/widget src/out src/__pycache__ && cd src &&
         touch a.txt lib/words.py widget/w.txt out/made __pycache__/a.pyc && git init -q widget &&
         git init -q ../vendor/tool`
        : "mv src/lib src/library && rm -rf src/widget/.git vendor",
    );
    return "Done.";
  };
  await project.queuePlanned(plan({ id: "a", footprint: ["src/", "vendor/"] }));
  await project.loopUntilDone();

  const { verdict } = project.journal().find(({ type }) => type === "judged");
  assert.deepEqual(verdict.findings.map(({ file }) => file).sort(), [
    "src/lib/words.py",
    "src/widget/",
    "vendor/tool/",
  ]);
  assert.deepEqual(await project.committedFiles(), ["src/a.txt", "src/library/words.py", "src/widget/w.txt"]);
  assert.ok(project.has(".git/agent-harness/features/f/leftovers/a.1/src/lib/words.py"));
});

Deno.test("a change that passes only on this machine, or on an edited dependency, is sent back", async () => {
  const setup = "mkdir -p node_modules/words && echo old > node_modules/words/index.js";
  await using project = await TestEngine.create({
    files: { ".gitignore": "node_modules/\n" },
    config: { workspace: { setup } },
  });
  const attempts = [
    'mkdir src; echo "$PWD/README.md" > src/a.txt',
    "echo relative > src/a.txt; echo new > node_modules/words/index.js",
    "echo old > node_modules/words/index.js",
  ];
  project.agent.script.developer = async (call) =>
    (await sh(call, project, attempts[call.attempt - 1])).stdout;
  await project.queuePlanned(SRC);
  await project.loopUntilDone();

  const failures = project.journal().filter(({ verdict }) => verdict?.status === "fail");
  assert.deepEqual(failures.map(({ verdict }) => verdict.findings[0].file), [
    "src/a.txt",
    "node_modules/words/index.js",
  ]);
});

Deno.test("the set-up runs once for many features and runs, and again when a file that it read changes", async () => {
  await using project = await TestEngine.create({
    files: { ".gitignore": "made/\n", "words.txt": "old\n" },
  });
  project.configure({
    workspace: { setup: `${project.probe("setup")}; mkdir made; cp words.txt made; pwd > made/place` },
    checks: {
      test:
        'test "$(cat made/words.txt)" = "$(cat words.txt)" && test "$(cat made/place)" = "$PWD" && rm made/place',
    },
  });
  await project.commitAll("Configure");
  const setups = () => project.agent.log().filter((role) => role === "setup").length;
  for (const id of ["one", "two"]) {
    await project.queuePlanned(plan("a"), id);
    await project.loopUntilDone(id);
  }
  assert.equal(setups(), 1);

  project.agent.script.developer = (call) => (call.write("words.txt", "new\n"), "Done.");
  await project.queuePlanned(plan({ id: "a", footprint: ["words.txt"] }));
  await project.loopUntilDone();
  assert.equal(setups(), 2);
});

Deno.test("even with no sandbox, git in a workspace reaches nothing of the user's", async () => {
  await using project = await TestEngine.create({
    config: {
      sandbox: { enabled: false },
      checks: {
        test: 'test -z "$(git status --porcelain)" && git describe --tags && test -f ../sibling/file',
      },
    },
  });
  project.write("../sibling/file", "");
  await project.exec([
    "sh",
    "-c",
    `git clone -q --bare . ../origin && git remote add origin "$PWD/../origin" &&
    git tag v1 && git branch spike && echo stashed > README.md && git stash -q`,
  ]);
  const belongings = async () =>
    (await project.exec([
      "sh",
      "-c",
      "git for-each-ref | grep -v feature/f; git -C ../origin for-each-ref; cat .git/config",
    ])).stdout;
  const before = await belongings();
  let branch = "";
  project.agent.script.developer = async (call) => {
    branch = (await sh(call, project, "git branch --show-current")).stdout.trim();
    await sh(
      call,
      project,
      `git stash pop; git branch -D spike; git push origin HEAD:other; git config core.bare true
      git config core.fsmonitor 'touch ${project.scratch}/escaped'`,
    );
  };
  await project.queuePlanned();
  await project.loopUntilDone();

  assert.equal(branch, "feature/f");
  assert.equal(await belongings(), before);
  assert.ok(!project.has("../escaped"), "the harness takes no orders from the clone's config");
  assert.match((await project.status()).warnings.join(), /no sandbox/);
});

Deno.test("a flaky check costs no attempt, but one that passes on its own leavings does", async () => {
  await using project = await TestEngine.create({ files: { ".gitignore": "second\n" } });
  let runs = 0;
  project.agent.script.check = () => ({ stdout: "", exitCode: ++runs === 2 ? 1 : 0 });
  project.configure({
    checks: { test: `${project.probe("check")} && { test ! -f src/b.txt || ! mkdir second; }` },
  });
  await project.commitAll("Configure");
  await project.queuePlanned();
  await project.loopUntilDone();
  const { warnings, tasks } = await project.status();
  assert.match(warnings.join(), /"test" is flaky/);
  assert.equal(tasks[0].attempts, 1);

  await project.queuePlanned(plan("b"), "g");
  assert.deepEqual((await project.loopUntilParked("g")).reasons, ["retry_cap:b"]);
});

Deno.test("no agent is paid while the set-up, the base's checks or git cannot work", async () => {
  await using project = await TestEngine.create({ config: { workspace: { setup: "no-such-installer" } } });
  await project.queue();
  assert.deepEqual((await project.loopUntilParked()).reasons, ["setup_failed"]);

  project.configure({ checks: { test: "false" } });
  await project.feature().requeue();
  assert.deepEqual((await project.loopUntilParked()).reasons, ["red_base"]);

  project.configure();
  await project.git("config", "user.useConfigOnly", "true");
  await project.git("config", "--unset", "user.email");
  await project.feature().requeue();
  assert.match(await project.loopFaults(), /user\.email/);
  assert.deepEqual(project.agent.log(), []);
});

Deno.test("parked work survives a rewritten base and gc, and a copy of the repository leaves it alone", async () => {
  await using project = await TestEngine.create({
    onDisk: true,
    script: {
      reviewer: ({ task, attempt }) => task === "b" && attempt === 1 ? fail("Which?", "ambiguity") : PASS,
    },
  });
  await project.queuePlanned(plan("a", "b"));
  await project.loopUntilParked();
  await project.exec([
    "sh",
    "-c",
    `git commit -q --amend -m other && git reflog expire --expire=now --all &&
    git gc -q --prune=now && cp -r . ../copy`,
  ]);

  const discovery = project.read("specs/f/discovery.md");
  const copied = await project.exec(["agent-harness", "answer", "f", "In the copy"], {
    cwd: join(project.scratch, "copy"),
  });
  assert.equal(copied.code, 0, copied.stderr);
  assert.equal(project.read("specs/f/discovery.md"), discovery);

  await project.feature().answer("This one");
  await project.loopUntilDone();
  assert.equal(project.agent.log().filter((call) => call === "developer:a").length, 1);
  assert.equal(await project.git("for-each-ref", "refs/agent-harness"), "");
});

Deno.test("what a developer has built never reaches the checks, and nor does the user's login", async () => {
  await using project = await TestEngine.create({
    files: {
      ".gitignore": "dist/\nmade\n",
      "words.txt": "old\n",
      "check.sh": 'test ! -e dist && test -z "$GH_TOKEN"\n',
    },
    env: { GH_TOKEN: "made-up" },
    config: { workspace: { setup: "cp words.txt made" } },
  });
  // The first attempt ends before any check, so the next set-up runs in the developer's clone.
  project.agent.script.developer = ({ attempt, write }) => {
    if (attempt > 1) return "Done.";
    write("words.txt", "new\n");
    write("dist/built.js", "");
    return { stdout: "", exitCode: 1 };
  };
  await project.queuePlanned(plan({ id: "a", footprint: ["words.txt"] }));
  await project.loopUntilDone();
});

Deno.test("a set-up is made again after a red base, and a change that it cannot install is sent back", async () => {
  await using project = await TestEngine.create({
    files: { ".gitignore": "made\n", "needs.txt": "real\n", "check.sh": "grep -q up made\n" },
  });
  const network = join(project.root, ".git/network");
  const setup = `cat ${network} > made; (grep -q real needs.txt || echo ${PIP_FALLBACK})`;
  project.configure({ workspace: { setup } });
  await project.commitAll("Configure");
  await project.queuePlanned(plan({ id: "a", footprint: ["needs.txt"] }));
  assert.deepEqual((await project.loopUntilParked()).reasons, ["red_base"]);

  Deno.writeTextFileSync(network, "up");
  await project.feature().requeue();
  project.agent.script.developer = (
    { attempt, write },
  ) => (write("needs.txt", attempt === 1 ? "made-up\n" : "real, and new\n"), "Done.");
  await project.loopUntilDone();
  assert.match(project.agent.callsOf("developer")[1].prompt, new RegExp(PIP_FALLBACK));
});

Deno.test("a project's first dependency is installed for the checks", async () => {
  const manifest = (more = {}) => JSON.stringify({ scripts: { test: "node test.js" }, ...more });
  await using project = await TestEngine.create({
    files: {
      ".gitignore": "node_modules/\n",
      "package.json": manifest(),
      "test.js": "",
      "words/package.json": '{ "name": "words", "version": "1.0.0" }',
      "words/index.js": "",
    },
    config: { checks: undefined },
    env: { npm_config_offline: "true", npm_config_audit: "false", npm_config_update_notifier: "false" },
  });
  project.agent.script.developer = ({ write }) => {
    write("package.json", manifest({ dependencies: { words: "file:words" } }));
    write("test.js", 'require("words");\n');
    return "Done.";
  };
  await project.queuePlanned(plan({ id: "a", footprint: ["package.json", "test.js"] }));
  await project.loopUntilDone();
});
