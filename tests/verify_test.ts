import assert from "node:assert/strict";
import { join } from "node:path";
import { openHarness } from "../src/engine/harness/harness.ts";
import { keyIdOf, openEnvelope, sealEnvelope } from "../src/tools/attestation/envelope.ts";
import { calculator, manifest } from "./support/calculator.ts";
import { TestEngine } from "./support/engine.ts";
import { PROGRAM } from "./support/project.ts";
import { plan } from "./support/scripted_agent.ts";

const RECORD = "specs/f.intoto.jsonl";
const WITH_DOCUMENTS = { config: { record: { documents: true } } };

Deno.test("verify, in a fresh clone", async (t) => {
  await using project = await TestEngine.create(calculator({}, WITH_DOCUMENTS));
  await project.queue();
  await project.loopUntilDone();
  const cwd = join(project.scratch, "clone");
  await project.git("clone", "--quiet", "--config", "core.autocrlf=false", project.root, cwd);
  const git = (...args) =>
    project.git("-C", cwd, "-c", "user.name=T", "-c", "user.email=t@example.com", ...args);
  const verify = async (revision = "HEAD", options = {}) => {
    const { ok, commits } = await (await openHarness(cwd)).verify(revision, options);
    const links = [...new Set(commits.flatMap(({ broken }) => broken.map(({ link }) => link)))];
    return { ok, states: commits.map(({ state }) => state), links, commits };
  };
  const edit = (path, change) =>
    Deno.writeTextFileSync(join(cwd, path), change(Deno.readTextFileSync(join(cwd, path))));
  const from = (start = "origin/feature/f") => git("checkout", "--quiet", "--force", "--detach", start);

  /** Rewrites the record and signs it with a key of their own, as someone who knows the format would. */
  const keys = await crypto.subtle.generateKey("Ed25519", true, ["sign", "verify"]);
  const id = keyIdOf(new Uint8Array(await crypto.subtle.exportKey("raw", keys.publicKey)));
  const resign = async (change, signer = id) => {
    const { statement } = await openEnvelope(Deno.readTextFileSync(join(cwd, RECORD)));
    change(statement.predicate);
    const envelope = await sealEnvelope(statement, { id: signer, secret: keys.privateKey });
    edit(RECORD, () => envelope);
  };
  const forge = (change) => resign((record) => record.journal = change(record.journal));
  const reword = (name, from, to) => () =>
    resign(({ documents }) => documents[name] = documents[name].replace(from, to));
  const without = (unwanted) => () => forge((entries) => entries.filter((entry) => !unwanted(entry)));

  await t.step(
    "passes an intact commit and its range, lists the bypasses, and can run it all again",
    async () => {
      const printed = async (...args) => {
        const { code, stdout } = await project.exec([PROGRAM, "verify", "--json", ...args], { cwd });
        return { code, ...JSON.parse(stdout) };
      };
      const { code, ok, commits } = await printed("origin/main..origin/feature/f", "--rerun");
      const [{ state, bypasses, rerun }, ...others] = commits;
      assert.deepEqual([code, ok, state, others], [0, true, "intact", []]);
      assert.deepEqual(bypasses.map(({ kind }) => kind), ["auto_approve"]);
      assert.deepEqual(rerun.proofs.map(({ proven }) => proven), [true, true]);
      const unrecorded = await printed("origin/main");
      assert.deepEqual([unrecorded.code, unrecorded.commits[0].broken[0].link], [1, "record"]);
    },
  );

  const tampering = {
    "the code": [() => edit("src/calc.js", (text) => `${text}// more\n`), ["tree"]],
    "a criterion": [() => edit("specs/f/discovery.md", (text) => text.replace("is 8", "is 9")), ["chain"]],
    "the plan": [() => edit("specs/f/plan.md", (text) => text.replace("run.sh", "lib/")), ["chain"]],
    "a review": [() => edit("specs/f/review.a.1.json", (text) => text.replace("pass", "fail")), ["chain"]],
    "the outcome": [() => edit("specs/f/OUTCOME.md", (text) => text.replace("reviewed", "proven")), [
      "chain",
    ]],
    "the journal": [
      () => edit("specs/f/journal.jsonl", (text) => text.replace('"auto":true', '"auto":false')),
      ["journal"],
    ],
    "the journal's presence": [() => Deno.removeSync(join(cwd, "specs/f/journal.jsonl")), ["journal"]],
    "the record, under the first signer's name": [
      () =>
        resign(
          (record) => record.bypasses = [],
          JSON.parse(Deno.readTextFileSync(join(cwd, RECORD))).signatures[0].keyid,
        ),
      ["signature"],
    ],
    "a criterion, sealed again": [reword("discovery.md", "is 8", "is 9"), ["approval"]],
    "the plan, sealed again": [reword("plan.md", "run.sh", "lib/"), ["approval"]],
    "the approval, sealed again": [without(({ type }) => type === "approved"), ["approval"]],
    "a task's review, sealed again": [without(({ type, task }) => type === "judged" && task === "a"), [
      "tasks",
    ]],
    "the final review, sealed again": [
      without(({ type, task }) => type === "judged" && task === "integration"),
      ["review"],
    ],
    "the proofs, sealed again": [
      () => forge((entries) => entries.map((entry) => ({ ...entry, proofs: undefined }))),
      ["proofs"],
    ],
    "a check's command, sealed again": [
      () =>
        forge((entries) =>
          entries.map((entry) => ({
            ...entry,
            results: entry.results?.map((it) => ({ ...it, command: "true" })),
          }))
        ),
      ["checks"],
    ],
  };
  for (const [what, [tamper, links]] of Object.entries(tampering)) {
    await t.step(`catches a change to ${what}`, async () => {
      await from();
      await tamper();
      await git("commit", "--quiet", "--all", "--amend", "--no-edit");
      const result = await verify();
      assert.deepEqual([result.ok, result.links], [false, links]);
    });
  }

  await t.step("catches a commit on top, within the range", async () => {
    await from();
    edit("src/calc.js", (text) => `${text}// more\n`);
    await git("commit", "--quiet", "--all", "-m", "One more thing");
    assert.deepEqual((await verify("origin/main..")).states, ["intact", "broken"]);
  });

  await t.step("a clean merge, squash or rebase passes, and a rerun finds what no longer holds", async () => {
    await from("origin/main");
    edit("README.md", (text) => `${text}Moved on.\n`);
    await git("commit", "--quiet", "--all", "-m", "Move on");
    await git("branch", "later");
    await git("merge", "--quiet", "--no-edit", "origin/feature/f");
    assert.deepEqual(await verify().then(({ ok, states }) => [ok, states]), [true, ["intact", "merged"]]);
    edit("src/calc.js", (text) => `${text}// slipped in\n`);
    await git("commit", "--quiet", "--all", "--amend", "--no-edit");
    assert.deepEqual((await verify()).links, ["tree"]);

    await from("later");
    await git("merge", "--quiet", "--squash", "origin/feature/f");
    await git("commit", "--quiet", "-m", "Squashed");
    assert.deepEqual(await verify().then(({ ok, states }) => [ok, states]), [true, ["moved"]]);
    edit("src/calc.js", (text) => `${text}// slipped in\n`);
    await git("commit", "--quiet", "--all", "--amend", "--no-edit");
    assert.deepEqual((await verify("HEAD", { rerun: true })).links, ["tree"]);

    await from("later");
    edit("test/add.test.js", (text) => `${text}test("has no double", () => assert.ok(!calc.double));\n`);
    await git("commit", "--quiet", "--all", "-m", "Disagree");
    await git("cherry-pick", "origin/feature/f");
    assert.deepEqual(await verify("HEAD", { rerun: true }).then(({ ok, states }) => [ok, states]), [false, [
      "moved",
    ]]);
  });
});

Deno.test("a commit hook that reformats the chain does not break its seal", async () => {
  await using project = await TestEngine.create(calculator({}, WITH_DOCUMENTS));
  project.write(
    ".git/hooks/pre-commit",
    "#!/bin/sh\nsed -i 's/^- /* /' specs/f/discovery.md && git add -f specs/f\n",
    0o755,
  );
  await project.queue();
  await project.loopUntilDone();
  assert.equal((await project.verify("feature/f"))[0].state, "intact");
});

Deno.test("verify finds what a merge, a squash, an undoing or a release slips in or drops", async (t) => {
  const lines = Array.from({ length: 30 }, (_, index) => `line ${index}\n`).join("");
  await using project = await TestEngine.create({
    files: { "src/list.txt": lines, "package.json": manifest(), "src/pin.txt": "2.3.1\n" },
    config: { workspace: { setup: "" } },
    script: {
      developer({ write }) {
        write("src/list.txt", `first\n${lines}`);
        write("src/new.txt", "new\n");
        return "Done.";
      },
    },
  });
  await project.queuePlanned(plan({ id: "a", footprint: ["src/"] }));
  await project.loopUntilDone();
  await project.sh("echo last >> src/list.txt; git commit -qam Later; git branch later");
  const SQUASH = "git merge -q --squash feature/f";
  const attempts = {
    "a squash that takes back the base's commit": [
      "git read-tree -u --reset feature/f; git commit -m S",
      "list",
    ],
    "a merge that drops one side": ["git reset --hard feature/f; git merge -s ours --no-edit later", "list"],
    "an edit to a file that merges cleanly": [
      "git merge --no-commit feature/f; echo more >> src/list.txt; git commit -am M",
      "list",
    ],
    "a config that calls the code a ledger": [
      `${SQUASH}; echo more > src/pin.txt
       sed -i '0,/{/s//{"loop":{"queue":"harness.config.json","answer_queue":"src\\/pin.txt"},/' harness.config.json
       git commit -am S`,
      "pin",
    ],
    "half an undoing": [
      `${SQUASH}; git commit -m S; git rm src/new.txt specs/f.intoto.jsonl; git commit -m U -m "Harness-Undo: f"`,
      "list",
    ],
    "a release that moves another version": [
      `sed -i s/2.3.1/2.3.2/ package.json src/pin.txt; git commit -am R -m "Harness-Release: 2.3.2"`,
      "pin",
    ],
  };
  for (const [what, [script, file]] of Object.entries(attempts)) {
    await t.step(what, async () => {
      await project.sh(`git checkout -qf --detach later; ${script}`);
      const { ok, commits } = await project.tryVerifying("later..HEAD", { rerun: true });
      const faults = JSON.stringify(commits.flatMap(({ broken }) => broken));
      assert.deepEqual([ok, faults.includes(`src/${file}.txt`)], [false, true], faults);
    });
  }
  await t.step("but passes a rebase that follows a rename", async () => {
    await project.sh(
      "git checkout -qf --detach later; git mv src/list.txt src/all.txt; git commit -m R; git cherry-pick feature/f",
    );
    await project.verify();
  });
});
