// Versions, `land`, and GitHub. `gh` is a script that records its calls; the remote is a local bare repository.
import assert from "node:assert/strict";
import { join } from "node:path";
import { addDouble, calculator, calculatorPlan, manifest } from "./support/calculator.ts";
import { TestEngine } from "./support/engine.ts";
import { TestProject } from "./support/project.ts";
import { plan } from "./support/scripted_agent.ts";

const BUMPING = { versioning: { require_code_bump: true } };

const versionOn = async (project, ref) =>
  JSON.parse(await project.git("show", `${ref}:package.json`)).version;

async function whyLeft(project, id, options = {}) {
  const { landings: [{ reason, hint }] } = await project.tryLanding([id], options);
  return `${reason}\n${hint}`;
}

/** Two committed features from one base, each of which writes the file that `fileOf` names. */
async function twoFeatures(fileOf = (id) => `src/${id}.txt`, options = {}) {
  const project = await TestEngine.create(calculator({
    developer(call) {
      call.write(fileOf(call.feature), `${call.feature}\n`);
      return "Done.";
    },
  }, { config: { checks: { test: "sh check.sh" }, ...BUMPING }, ...options }));
  for (const id of ["one", "two"]) await project.queuePlanned(plan({ id: "a", footprint: ["src/"] }), id);
  await project.loop({ parallel: 2 });
  return project;
}

Deno.test("two features from one base both land, each with its own version, past the user's edits", async () => {
  await using project = await twoFeatures(undefined, { onDisk: true });
  assert.deepEqual([await versionOn(project, "feature/one"), await versionOn(project, "feature/two")], [
    "2.4.0",
    "2.4.0",
  ]);
  project.write("README.md", "My own edit\n");
  assert.match((await project.run("land", "one")).stdout, /fast-forward, version 2\.4\.0/);
  assert.match((await project.run("land", "two")).stdout, /merge, version 2\.5\.0/);

  assert.equal(await versionOn(project, "main"), "2.5.0");
  assert.match(
    project.read("CHANGELOG.md"),
    /## 2\.5\.0 - .*\n\n- .*\(two\)\n\n## 2\.4\.0 - .*\n\n- .*\(one\)\n\n## 2\.3\.1/,
  );
  assert.equal(await project.git("status", "--porcelain"), " M README.md");
  assert.equal(await project.git("rev-parse", "main^2"), await project.git("rev-parse", "feature/two"));
  assert.deepEqual(project.journal("two").at(-1).results.map(({ passed }) => passed), [true]);
  assert.match((await project.run("land", "two")).stdout, /already/);
  await project.verify("main", { rerun: true });
  assert.equal((await project.git("worktree", "list")).split("\n").length, 1);
});

Deno.test("a conflict names its files, and an edit in the way is kept", async () => {
  await using project = await twoFeatures(() => "src/same.txt", { onDisk: true });
  project.write("package.json", manifest({ private: true }));
  assert.match(await whyLeft(project, "one"), /package\.json/);
  assert.equal(project.read("package.json"), manifest({ private: true }));
  await project.git("checkout", "--quiet", "--force", "-b", "elsewhere");
  await project.land(["one"]);
  const tip = await project.git("rev-parse", "main");
  const { code, stderr } = await project.try("land", "two", "--no-repair");
  assert.deepEqual([code, await project.git("rev-parse", "main")], [1, tip]);
  assert.match(stderr, /Nothing was changed\n {2}src\/same\.txt\nhint/);
});

Deno.test("a feature lands after the one that it builds on, even if that was squashed", async () => {
  await using project = await TestEngine.create();
  await project.queuePlanned(plan("a"), "one");
  await project.queuePlanned(plan("a"), "two", { after: "one" });
  await project.loop();
  assert.match(await whyLeft(project, "two"), /land one/);
  await project.git("merge", "--squash", "feature/one");
  await project.git("commit", "-m", "Squashed");
  assert.equal((await project.land(["one"])).landings[0].how, "already");
  await project.land(["two"]);
  assert.match(project.read("src/a.txt"), /^two/);
});

Deno.test("features that pass alone and fail together do not land", async () => {
  await using project = await twoFeatures(undefined, {
    files: { "check.sh": "! test -f src/one.txt -a -f src/two.txt\n" },
  });
  await project.land(["one"]);
  assert.match(
    await whyLeft(project, "two", { repair: false }),
    /Together with main, two fails its checks/,
  );
  assert.equal(project.has("src/two.txt"), false);
});

Deno.test("a major dependency change waits for an acknowledgement, and a bump can be repeated", async () => {
  await using project = await TestEngine.create(calculator({
    planner: () => calculatorPlan({ top: "VERSION-IMPACT: minor" }),
    developer(call) {
      addDouble(call);
      call.write("package.json", manifest({ dependencies: { left: "^2.0.0" } }));
      return "Done.";
    },
  }, { onDisk: true, config: { ...BUMPING, record: { documents: true } } }));
  await project.queue();
  assert.deepEqual((await project.loopUntilParked()).reasons, ["major_dependency"]);
  assert.match(
    (await project.run("version", "deps", "f")).stdout,
    /major +package\.json:left \^1\.2\.0 to \^2\.0\.0/,
  );
  assert.match((await project.run("version", "baseline", "f")).stdout, /package\.json:left +\^1\.2\.0/);
  const bump = async (...flags) =>
    JSON.parse((await project.run("version", "bump", "f", "--json", ...flags)).stdout).code_version;
  assert.deepEqual([await bump(), await bump(), await bump("--level", "major"), await bump()], [
    "2.4.0",
    "2.4.0",
    "3.0.0",
    "3.0.0",
  ]);
  await project.run("version", "snapshot", "f", "demoed");
  await project.run("version", "ack-deps", "f", "--who", "maintainer");
  await project.loopUntilDone();

  const committed = async (name) => JSON.parse(await project.git("show", `feature/f:specs/f/${name}.json`));
  assert.equal(await versionOn(project, "feature/f"), "3.0.0");
  assert.deepEqual((await project.git("show", "feature/f:CHANGELOG.md")).match(/^## \S+/gm), [
    "## 3.0.0",
    "## 2.3.1",
  ]);
  assert.equal((await committed("dependencies")).acknowledged_by, "maintainer");
  assert.deepEqual((await committed("history")).entries.map(({ milestone }) => milestone), [
    "approved",
    "demoed",
    "integrated",
  ]);
  assert.equal(await bump(), "3.0.0");
});

Deno.test("a refused dependency change is taken back by a developer, and out of the changelog", async () => {
  await using project = await TestEngine.create(calculator({
    developer(call) {
      addDouble(call);
      call.write(
        "package.json",
        call.read("package.json").replace(/\^\d\.\d\.0/, call.task === "a" ? "^2.0.0" : "^1.2.0"),
      );
      return "Done.";
    },
  }, { config: BUMPING }));
  await project.queue();
  await project.loopUntilParked();
  await project.feature().answer("Stay on version 1");
  await project.loopUntilDone();
  assert.equal(await project.git("show", "feature/f:package.json"), manifest({ version: "2.4.0" }).trim());
  assert.doesNotMatch(await project.git("show", "feature/f:CHANGELOG.md"), /left/);
});

Deno.test("in place, the version stage edits the checkout, and `version bump` then a commit is allowed", async () => {
  await using project = await TestEngine.create(calculator({}, { onDisk: true, config: BUMPING }));
  project.write("specs/f/discovery.md", await project.agent.script.interviewer());
  project.write("specs/f/context-pack.md", "# Context\n");
  project.write("specs/f/plan.md", calculatorPlan());
  await project.queue();
  await project.harness.use("f");
  for (let next; (next = await project.next()).action === "work";) {
    if (next.jobs[0].role === "developer") addDouble(project);
    await project.harness.submitChecked('{"status": "pass"}');
  }
  assert.match((await project.run("version", "bump")).stdout, /2\.3\.1 to 2\.4\.0/);
  await project.complete();
  assert.equal(JSON.parse(project.read("package.json")).version, "2.4.0");
  assert.equal(await project.git("status", "--porcelain"), "");
  await project.verify();
});

const GH = `#!/bin/sh
echo "$@" >> "$HOME/gh.log"
case "$1 $2" in
  "issue view") echo '{"number": 7, "title": "Cancel orders", "body": "Before <!-- HIDDEN -->they ship", "url": "u"}' ;;
  "pr list") echo '[]' ;;
  "pr create") test ! -f "$HOME/down" || { echo "HTTP 502" >&2; exit 1; }; cat > "$HOME/body"; echo https://example.com/pull/1 ;;
esac
`;

Deno.test("an issue becomes a pull request with the evidence as its body, even if gh fails at first", async () => {
  await using project = await TestProject.create();
  assert.match((await project.try("loop", "--pr")).stderr, /Cannot find gh/);
  Deno.writeTextFileSync(join(project.bin, "gh"), GH, { mode: 0o755 });
  const remote = join(project.scratch, "remote.git");
  await project.git("init", "--quiet", "--bare", remote);
  await project.git("remote", "add", "origin", remote);
  await project.run("queue", "add", "--issue", "#7", "--auto-approve");

  Deno.writeTextFileSync(join(project.home, "down"), "");
  const { code, stderr } = await project.try("loop", "--pr");
  assert.deepEqual([code, (await project.status("cancel-orders")).status], [2, "done"]);
  assert.match(stderr, /HTTP 502/);
  Deno.removeSync(join(project.home, "down"));
  await project.run("loop", "--pr");
  await project.run("loop", "--pr");

  const read = (name) => Deno.readTextFileSync(join(project.home, name));
  assert.match(project.agent.calls[0].prompt, /Before they ship/);
  assert.equal(
    read("gh.log").match(/pr create --head=feature\/cancel-orders --base=main --title=Cancel orders/g).length,
    2,
  );
  assert.match(read("body"), /\| AC1: The feature works \| a \| reviewed \|[^]*Closes #7/);
  assert.equal(
    await project.git("-C", remote, "rev-parse", "feature/cancel-orders"),
    await project.git("rev-parse", "feature/cancel-orders"),
  );
  assert.equal((await project.status("cancel-orders")).pull_request, "https://example.com/pull/1");
});
