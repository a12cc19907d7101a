// `loop --watch --github`, with the real gh and real git against a stand-in. GitHub itself is not involved.
import assert from "node:assert/strict";
import { join } from "node:path";
import { GH, startGitHub, TOKEN } from "./support/github_server.ts";
import { TestProject } from "./support/project.ts";
import { discovery, plan } from "./support/scripted_agent.ts";
import { watching } from "./support/watching.ts";

const ignore = !GH;
const create = (options = {}, settings = {}) =>
  TestProject.create({
    config: { github: { poll: 0.3, ...settings } },
    env: { GH_TOKEN: TOKEN },
    ...options,
  });

async function serving(project, github) {
  const loop = await watching(project, ["--github"]);
  const until = (condition) =>
    loop.until(() => {
      assert.deepEqual(github.faults, []);
      return condition instanceof RegExp ? condition.test(loop.log()) : condition();
    });
  return {
    ...loop,
    until,
    shows: (item, pattern) => until(() => pattern.test(github.shown(item)[0] ?? "")),
    /** Until a whole poll has seen all that was done before. */
    settle() {
      const polls = github.polls();
      return until(() => github.polls() >= polls + 2);
    },
  };
}

const prompts = (project, role?) =>
  project.agent.calls.filter((call) => (role ?? call.role) === call.role).map(({ prompt }) => prompt);
const entries = (project, id, type) => project.journal(id).filter((entry) => entry.type === type);

const LOG = [
  "##[group]Run actions/checkout@v4",
  ...Array(3000).fill("Receiving objects of no interest"),
  "##[group]Run npm test",
  "\x1b[31mnot ok 1 - refunds a cancelled order\x1b[0m",
  "##[error]Process completed with exit code 1.",
  "Post job cleanup.",
  ...Array(300).fill("Cleaning up orphan processes"),
].map((line) => `2026-01-01T00:00:00.0000000Z ${line}\n`).join("");

Deno.test("a labelled issue is merged, through a question, an approval, a kill, red CI and a review", {
  ignore,
}, async () => {
  await using project = await create({
    script: {
      interviewer: ({ prompt }) =>
        discovery(
          undefined,
          prompt.includes("Within an hour") ? "" : "\n## Open questions\n- Until when, @teammate?\n",
        ),
    },
  });
  await using github = await startGitHub(project);
  const id = "cancel-orders";
  const issue = github.issue("Cancel orders", "Before they ship.<!-- HIDDEN -->");
  github.label(issue, "maintainer");
  await github.push("main", "NEWS.md", "Only on GitHub\n");
  {
    await using loop = await serving(project, github);
    await loop.shows(issue, /Until when, @\u200Bteammate[^]*\/harness answer/);
    github.comment(issue, "stranger", "/harness answer STRANGER");
    github.comment(issue, "teammate", "/harness answer Within an hour\r\n");
    await loop.shows(issue, /Do you approve this plan[^]*## Build a/);
    github.comment(issue, "stranger", "/harness approve");
    await loop.settle();
    assert.deepEqual(entries(project, id, "approved"), []);

    const working = Promise.withResolvers();
    project.agent.script.developer = () => working.promise;
    github.comment(issue, "maintainer", "/harness approve");
    await loop.until(() => prompts(project, "developer").length > 0);
    Deno.kill(loop.pid, "SIGKILL");
    delete project.agent.script.developer;
    working.resolve();
  }

  await using loop = await serving(project, github);
  await loop.shows(issue, /is ready for review/);
  const [pull] = github.pulls();
  assert.match(
    pull.body,
    /Approved by maintainer[^]*\| AC1: The feature works \| a \| reviewed \|[^]*Closes #1/,
  );
  const isPushed = (times) => () =>
    entries(project, id, "pull_request").filter(({ url }) => url).length === times;

  project.agent.script.developer = (call) => (call.write("src/a.txt", "refunds\n"), "Done.");
  await github.failCi(pull, LOG);
  await loop.until(isPushed(2));
  assert.match(prompts(project, "developer").at(-1), /not ok 1 - refunds a cancelled order/);
  assert.doesNotMatch(prompts(project, "developer").at(-1), /no interest|orphan processes/);

  const byHand = await github.push(pull.headRefName, "src/by_hand.txt", "By hand\n");
  project.agent.script.developer = (call) => (call.write("src/a.txt", "refunds in full\n"), "Done.");
  github.review(pull, "stranger", "CHANGES_REQUESTED", "STRANGER");
  github.review(pull, "teammate", "CHANGES_REQUESTED", "Nearly.", [{
    path: "src/a.txt",
    originalLine: 1,
    body: "In full",
  }]);
  await loop.until(isPushed(3));
  assert.match(prompts(project, "developer").at(-1), /Nearly\.[^]*src\/a\.txt:1: In full/);
  await project.git("-C", github.heads, "merge-base", "--is-ancestor", byHand, pull.headRefName);
  assert.ok(pull.body.includes(`verify ${(await pull.headRefOid()).slice(0, 12)}`));

  await project.run("verify", await pull.headRefOid());

  const merge = await github.merge(pull, "teammate");
  await loop.shows(issue, /has landed on main/);
  const inMain = (path) => project.git("-C", github.upstream, "show", `main:${path}`);
  assert.deepEqual([await inMain("src/a.txt"), await inMain("src/by_hand.txt")], [
    "refunds in full",
    "By hand",
  ]);
  const deciders = (type) => entries(project, id, type).map(({ by }) => by);
  assert.deepEqual(["opened", "revised", "landed"].map(deciders), [["maintainer"], ["teammate"], [
    "teammate",
  ]]);
  assert.deepEqual([deciders("resumed")[0], deciders("approved")[0]], ["teammate", "maintainer"]);
  assert.equal(entries(project, id, "landed")[0].commit, merge);
  assert.equal(
    entries(project, id, "based")[0].commit,
    await project.git("-C", github.upstream, "rev-parse", "main^"),
  );
  assert.deepEqual([github.shown(issue).length, github.pulls().length], [1, 1]);
  assert.doesNotMatch(prompts(project).join(), /STRANGER|HIDDEN/);
  assert.ok(!JSON.stringify(project.agent.calls).includes(TOKEN));
});

Deno.test("only what a writer has seen is queued or approved", { ignore }, async (t) => {
  await using project = await create();
  await using github = await startGitHub(project);
  const [strangers, bots, edited, renamed] = ["One", "Two", "Three", "Four"].map((title) =>
    github.issue(title)
  );
  github.label(strangers, "stranger");
  github.label(bots, "triage[bot]");
  for (const issue of [edited, renamed]) github.label(issue, "maintainer");
  github.edit(edited, "And something else");
  github.rename(renamed, "Five");
  await using loop = await serving(project, github);

  await t.step("a stranger's label does nothing, and an edit needs a fresh one", async () => {
    for (const issue of [edited, renamed]) await loop.shows(issue, /edited after it was labelled/);
    assert.deepEqual([project.agent.calls, strangers.said, bots.said], [[], [], []]);
    github.label(edited, "maintainer");
    await loop.shows(edited, /Do you approve/);
    assert.match(prompts(project)[0], /And something else/);
  });

  await t.step("a second loop is refused", async () => {
    const { code, stderr } = await project.try("loop", "--watch", "--github");
    assert.deepEqual([code, /Another loop/.test(stderr)], [2, true]);
  });

  await t.step("an approval does not hold for a plan that has changed since", async () => {
    // Just as the new plan goes on show, so that it is there by the time the comment is read.
    github.intercept = ({ name, text }) => {
      if (name.startsWith("PATCH") && text.includes("Build b")) {
        github.intercept = undefined;
        github.comment(edited, "maintainer", "/harness approve");
      }
    };
    project.write("specs/three/plan.md", plan("a", "b"));
    await loop.shows(edited, /Build b[^]*approve by maintainer: refused\. What is asked is no longer/);
  });

  await t.step("an edited comment is no command", async () => {
    github.edit(github.comment(edited, "teammate", "Looks odd"), "/harness approve");
    await loop.shows(edited, /approve by teammate: refused\. The comment has been edited/);
    assert.deepEqual(entries(project, "three", "approved"), []);
  });

  await t.step("a rate limit and an outage are waited out, and 250 comments are paged", async () => {
    const replies = [
      Response.json({ message: "You have exceeded a secondary rate limit" }, {
        status: 403,
        headers: { "retry-after": "1" },
      }),
      new Response("<h1>Unicorn!</h1>", { status: 502 }),
      Response.json({ errors: [{ type: "RATE_LIMITED", message: "API rate limit exceeded" }] }, {
        headers: {
          "x-ratelimit-remaining": "0",
          "x-ratelimit-reset": "3",
          "date": new Date(1000).toUTCString(),
        },
      }),
    ];
    github.intercept = ({ text }) =>
      text.includes("viewerDidAuthor") && !text.includes("after: null") && replies.shift();
    for (let count = 0; count < 250; count++) github.comment(edited, `fan${count}`, "+1 STRANGER");
    github.comment(edited, "teammate", "/harness reject One task is enough");
    await loop.until(() => prompts(project, "planner").length === 2);
    await loop.until(
      /limit is reached\. Trying again in 1 s[^]*follow #3: Cannot reach[^]*in 3 s[^]*answers again/,
    );
    assert.deepEqual(entries(project, "three", "rejected").map(({ by, feedback }) => [by, feedback]), [
      ["teammate", "One task is enough"],
    ]);
    assert.doesNotMatch(prompts(project).join(), /STRANGER/);
  });

  await t.step("a deleted comment comes back, and a deleted issue holds up no other", async () => {
    edited.isDeleted = true;
    renamed.said.length = 0;
    github.label(renamed, "teammate");
    await loop.shows(renamed, /Do you approve/);
  });

  await t.step("a later edit reaches no agent until it is labelled", async () => {
    github.edit(renamed, "On second thoughts");
    await loop.shows(renamed, /edited after it was labelled/);
    assert.deepEqual(entries(project, "five", "rejected"), []);
    github.label(renamed, "maintainer");
    await loop.until(() => /On second thoughts/.test(prompts(project, "planner").at(-1)));
  });
});

Deno.test("a fork's pull request is mended when it conflicts, keeps a push made meanwhile, and is closed", {
  ignore,
}, async () => {
  await using project = await create({}, { max_repairs: 0 });
  await using github = await startGitHub(project, { fork: true });
  await project.queuePlanned();
  await project.run("loop", "--pr");
  const [pull] = github.pulls();
  await using loop = await serving(project, github);

  await github.failCi(pull, LOG);
  await loop.shows(pull, /CI fails after 0 repairs/);

  let byHand;
  project.agent.script.developer = async (call) => {
    byHand ??= await github.push("feature/f", "src/by_hand.txt", "By hand\n");
    call.write("src/a.txt", "Both\n");
    return "Done.";
  };
  await github.push("main", "src/a.txt", "Another feature's\n");
  await loop.until(() => entries(project, "f", "pull_request").filter(({ url }) => url).length === 2);
  assert.equal(await pull.mergeable(), "MERGEABLE");
  await project.git("-C", github.heads, "merge-base", "--is-ancestor", byHand, "feature/f");
  assert.equal(await project.git("-C", github.heads, "show", "feature/f:src/by_hand.txt"), "By hand");
  assert.equal(await project.git("-C", github.upstream, "branch", "--list", "feature/*"), "");

  await project.run("verify", "feature/f");

  github.comment(pull, "stranger", "/harness revise STRANGER");
  github.comment(pull, "robin", "/harness approve");
  await loop.shows(pull, /approve by robin: refused\. That is not among/);
  github.close(pull, "maintainer");
  await loop.shows(pull, /is abandoned/);
  assert.deepEqual([entries(project, "f", "abandoned")[0].by, entries(project, "f", "revised")], [
    "maintainer",
    [],
  ]);
  assert.equal((await project.status()).status, "abandoned");
});

Deno.test("a pull request is followed past a stranger's, a rename, a push and a lost log, to its merge", {
  ignore,
}, async (t) => {
  await using project = await create({
    files: { "README.md": "Shop\n", ".harness/hooks/run_ended.sh": 'cat >>"$HOME/notices"\n' },
  });
  await using github = await startGitHub(project);
  const strangers = github.strangersPull("feature/f");
  await project.queuePlanned();
  await project.run("loop", "--pr");
  const [, pull] = github.pulls();
  assert.deepEqual([strangers.body, (await project.status()).pull_request], [undefined, pull.url]);

  github.name = "store";
  project.write("README.md", "Half edited\n");
  const issue = github.issue("Mend README.md");
  github.label(issue, "maintainer");
  github.comment(issue, "maintainer", "/harness approve");
  await using loop = await serving(project, github);

  await t.step(
    "an issue is queued whatever the checkout holds, and an early command is answered",
    () => loop.until(/#3: Label by maintainer: done[^]*#3: \/harness approve by maintainer: refused/),
  );

  const working = Promise.withResolvers();
  await t.step("CI that fails on a person's push is repaired, though its log is out of reach", async () => {
    project.agent.script.developer = () => working.promise;
    await github.push("feature/f", "src/by_hand.txt", "By hand\n");
    await github.failCi(pull);
    await loop.until(() => /CI failed on the pull request: test/.test(prompts(project, "developer").at(-1)));
  });

  await t.step("a login that has expired is told in a notice", async () => {
    github.intercept = () => Response.json({ message: "Bad credentials" }, { status: 401 });
    const notices = () => Deno.readTextFileSync(join(project.home, "notices"));
    await loop.until(() => /is held up.*Bad credentials/.test(notices()));
  });

  await t.step("a merge says what it leaves out, and a later revision builds on it", async () => {
    const merge = await github.merge(pull, "teammate");
    github.comment(pull, "maintainer", "/harness revise too late");
    github.intercept = undefined;
    await loop.until(/Merge by teammate: done, without the latest revision[^]*revise by maintainer: refused/);
    await project.run("status", "f", "--diff");
    await project.run("revise", "f", "once more");
    assert.equal(entries(project, "f-2", "based")[0].commit, merge);
  });
  working.resolve();
});
