// The train, the record as a required check, `revise`, `--dismiss` and the report. Only the model is scripted.
import assert from "node:assert/strict";
import { join } from "node:path";
import { parse } from "yaml";
import { ROOT } from "../scripts/project.ts";
import { until } from "./support/agent_rig.ts";
import { calculator, manifest } from "./support/calculator.ts";
import { errorOf, TestEngine } from "./support/engine.ts";
import { outputOf, PROGRAM } from "./support/project.ts";
import { fail, plan } from "./support/scripted_agent.ts";

const LINES = Array.from({ length: 30 }, (_, index) => `line ${index}\n`).join("");
const ANYWHERE = plan({ id: "a", footprint: ["src/"] });

/** Each feature adds its name to one file, at the line that `places` gives it. A repair keeps both sides. */
async function night(places, options = {}) {
  const project = await TestEngine.create({
    files: {
      "src/list.txt": LINES,
      "package.json": manifest(),
      "CHANGELOG.md": "# Changelog\n\n## 2.3.1\n\n- Old\n",
    },
    config: { workspace: { setup: "" } },
    script: {
      developer({ feature, task, prompt, read, write }) {
        const [text, line] = [read("src/list.txt"), `line ${places[feature]}\n`];
        if (task !== "integration") write("src/list.txt", text.replace(line, `${line}${feature}\n`));
        else {write(
            "src/list.txt",
            text.replace(/^[<=>]{7}.*\n/gm, "") + (/in French/.test(prompt) ? "fin\n" : ""),
          );}
        return `Added ${feature}.`;
      },
    },
    ...options,
  });
  for (const id of Object.keys(places)) {
    await project.queuePlanned(`VERSION-IMPACT: ${id === "big" ? "major" : "patch"}\n\n${ANYWHERE}`, id);
  }
  await project.loop({ parallel: 2 });
  return Object.assign(project, { start: await project.git("rev-parse", "main") });
}

const added = (project) => project.read("src/list.txt").split("\n").filter((line) => /^(?!line)./.test(line));

Deno.test("land --all lands what merges in one run of the checks, repairs a conflict, and can be undone", async () => {
  await using project = await night({ one: 3, two: 20, three: 3 }, { onDisk: true });
  const before = (await project.run("report")).stdout;
  assert.match(
    before,
    /one: .*\n {2}1 file, \+1 -0; .*merges cleanly into main\n {2}AC1 reviewed.*\n {2}Developer: Added one\./,
  );

  const refused = await project.try("land", "--all", "--no-repair");
  assert.deepEqual([refused.code, refused.stderr.match(/Running the checks/g).length, added(project)], [
    1,
    1,
    ["one", "two"],
  ]);
  assert.match(
    (await project.run("report")).stdout,
    /landed on main.*conflicts with main in src\/list\.txt/s,
  );
  await project.land("all");
  assert.deepEqual(added(project), ["one", "three", "two"]);

  await project.run("land", "--undo", "two");
  // As a kill between the branch's move and its record leaves it.
  project.edit(".git/agent-harness/features/two/journal.jsonl", /.*"type":"undone".*\n/, "");
  await project.run("land", "--undo", "two");
  assert.match((await project.run("land", "--all")).stdout, /No feature waits/);
  assert.deepEqual(added(project), ["one", "three"]);
  await project.land(["two"]);
  assert.deepEqual(added(project), ["one", "three", "two"]);
  await project.verify(`${project.start}..main`);

  assert.match((await project.run("revise", "one", "Say it in French")).stdout, /one-2 is queued/);
  await project.run("queue", "prune");
  assert.deepEqual(
    JSON.parse((await project.run("queue", "list", "--json")).stdout).features.map(({ id }) => id),
    ["one-2"],
  );
});

Deno.test("a bump takes in a break that landed earlier, and a squash is bound to its lines", async () => {
  await using project = await night({ big: 3, small: 20 }, { onDisk: true });
  await project.land(["big"]);
  assert.match((await project.run("land", "small", "--squash", "--bump")).stdout, /Released 3\.0\.0/);
  assert.match(project.read("CHANGELOG.md"), /## 3\.0\.0.*Breaking: .*\(big\).*\(small\).*## 2\.3\.1/s);
  assert.match((await project.run("land", "--all", "--bump")).stdout, /no feature has landed since 3\.0\.0/);
  await project.verify(`${project.start}..main`);

  for (const [path, from, to] of [["package.json", "^1.2.0", "^6.6.6"], ["src/list.txt", "line 9\n", ""]]) {
    project.edit(path, from, to);
    await project.git("commit", "--quiet", "--all", "--amend", "--no-edit");
    const { code, stdout } = await project.try("verify", "--allow-unrecorded");
    assert.deepEqual([code, stdout.includes(path)], [1, true]);
    await project.git("reset", "--quiet", "--hard", "HEAD~");
  }
});

Deno.test("a fix by hand is taken in by revise and by land", async () => {
  await using project = await night({ f: 3 });
  const byHand = async (path) => {
    await project.git("switch", "--quiet", "feature/f");
    project.write(path, "mine\n");
    await project.commitAll("By hand");
    await project.git("switch", "--quiet", "main");
  };
  await byHand("src/first.txt");
  await project.feature().revise("End it in French");
  await byHand("src/second.txt");
  await project.loopUntilDone();
  assert.deepEqual((await project.status()).criteria.map(({ text }) => text), [
    "The feature works",
    "End it in French",
  ]);
  await byHand("src/third.txt");
  await project.land();
  assert.deepEqual([
    added(project),
    ["first", "second", "third"].map((name) => project.has(`src/${name}.txt`)),
  ], [["f", "fin"], [true, true, true]]);
  await project.verify(`${project.start}..main`);
});

Deno.test("a feature that was taken back lands whole once it is revised, with its branch checked out", async () => {
  await using project = await night({ f: 3 });
  await project.land();
  await project.undoLanding("f");
  await project.git("switch", "--quiet", "feature/f");
  await project.feature().revise("End it in French");
  await project.loopUntilDone();
  await project.git("switch", "--quiet", "main");
  await project.land("all");
  assert.deepEqual(added(project), ["f", "fin"]);
  await project.verify(`${project.start}..main`);
});

Deno.test("a landing that was killed in a repair goes on, and another clone can release, revise and undo it", async () => {
  await using project = await night({ one: 3, two: 3 }, { onDisk: true });
  const { developer } = project.agent.script;
  const dying = project.spawn([PROGRAM, "land", "--all"]);
  project.agent.script.developer = () => void dying.kill("SIGKILL");
  await outputOf(dying);
  project.agent.script.developer = developer;
  await project.land("all");
  assert.deepEqual(added(project), ["one", "two"]);

  Deno.removeSync(join(project.root, ".git/agent-harness"), { recursive: true });
  Deno.removeSync(join(project.root, "specs/_queue.json"));
  assert.match((await project.run("land", "--all", "--bump")).stdout, /Released 2\.3\.2/);
  assert.match((await project.run("revise", "one", "Say it in French")).stdout, /one-2 is queued/);
  await project.run("land", "--undo", "two");
  assert.deepEqual(added(project), ["one"]);
  await project.run("verify", `${project.start}..main`);
});

Deno.test("a landing whose process group is killed leaves no half-written checkout", async () => {
  await using project = await night({ one: 3 }, { onDisk: true });
  // Git runs this filter after it has written the record, and before the source.
  project.write(".git/info/attributes", "list.txt filter=fatal\n");
  const killer = `[ "$PWD" = '${project.root}' ] && kill -9 -$(cat .git/victim); cat`;
  await project.git("config", "filter.fatal.smudge", killer);
  const dying = project.spawn([PROGRAM, "land", "--all"], { detached: true });
  project.write(".git/victim", `${dying.pid}`);
  assert.equal((await dying.output()).signal, "SIGKILL");
  await until(() => !project.read(".git/refs/heads/main").startsWith(project.start));

  await project.land("all");
  assert.deepEqual([added(project), await project.git("status", "--porcelain")], [["one"], ""]);
  await project.verify(`${project.start}..main`);
});

Deno.test("a repair may not give up the proof of a feature that has landed", async () => {
  await using project = await TestEngine.create(calculator());
  await project.queue("f");
  await project.loopUntilDone();
  project.agent.script.developer = ({ task, write, read }) => {
    write(
      "src/calc.js",
      `${
        read("src/calc.js").replace(/^(?:[<=>]{7}|exports\.double).*\n/gm, "")
      }exports.half = (a) => a / 2;\n`,
    );
    if (task === "integration") write("test/double.test.js", "require('node:test')('nothing', () => {});\n");
    return "Done.";
  };
  await project.queuePlanned(plan({ id: "a", footprint: ["src/", "test/"] }), "g");
  await project.loopUntilDone("g");
  assert.equal((await project.tryLanding("all")).landings.at(-1).how, "left");
  assert.match((await project.status("g")).question.question, /has landed must stay proven/);
  assert.match(project.read("src/calc.js"), /double/);
});

Deno.test("a dismissed finding costs no developer, and a refused message is mended", async () => {
  await using project = await TestEngine.create({
    onDisk: true,
    script: { reviewer: () => fail("Needs a comma") },
  });
  project.gitHook("commit-msg", 'grep -q "^feat: " "$1" && grep -q ^Signed-off-by: "$1"');
  await project.queuePlanned();
  assert.match((await project.loopUntilParked()).evidence.at(-1), /answer f --dismiss F1$/);
  const developers = () => project.agent.callsOf("developer").length;
  const before = developers();
  assert.match(await errorOf(project.feature().dismiss(["F9"])), /Name one of: F1/);
  await project.run("answer", "f", "--dismiss", "f1");
  await project.loopUntilDone();
  assert.equal(developers(), before);
  assert.match(
    (await project.run("verify", "feature/f")).stdout,
    /feat: add f.*Dismissed the finding: src\/a\.txt: Needs a comma/s,
  );
});

Deno.test("the action holds a shallow pull request to the base's signers, and to a grade", async () => {
  await using project = await night({ f: 3 }, { onDisk: true });
  const line = (await project.try("doctor")).stdout.match(/tester@example\.com ssh-ed25519 \S+/)[0];
  const { run } = parse(Deno.readTextFileSync(join(ROOT, "action.yml"))).runs.steps.at(-1);
  const check = async (env = {}) => {
    const cwd = Deno.makeTempDirSync({ dir: project.scratch });
    await project.git("clone", "--quiet", "--depth=1", `file://${project.root}`, cwd);
    const [BASE, HEAD] = (await project.git("rev-parse", "main", "feature/f")).split("\n");
    const { code, stdout, stderr } = await project.exec(["bash", "-e", "-c", run], {
      cwd,
      env: { BASE, HEAD, GITHUB_ACTION_PATH: ROOT, ...env },
    });
    return `${code} ${stdout}${stderr}`;
  };
  project.write(".harness/signers", "# Nobody yet\n");
  await project.commitAll("List the signers");
  assert.match(await check(), /^1 .*No key in \.harness\/signers/s);
  project.write(".harness/signers", `${line}\n`);
  await project.commitAll("Add a signer");
  assert.match(await check(), /^0 .*signed by tester@example\.com/s);
  assert.match(await check({ REQUIRE: "tested" }), /^1 .*Below tested: AC1 reviewed/s);
});

Deno.test("a conflict in a manifest reaches the developer", async () => {
  await using project = await TestEngine.create({
    files: { "package.json": manifest() },
    config: { workspace: { setup: "" } },
    script: {
      developer: ({ feature, write }) => (write("package.json", manifest({ name: feature })), "Done."),
    },
  });
  for (const id of ["one", "two"]) {
    await project.queuePlanned(plan({ id: "a", footprint: ["package.json"] }), id);
  }
  await project.loop();
  await project.land("all");
  assert.equal(project.read("package.json"), manifest({ name: "two" }));
});
