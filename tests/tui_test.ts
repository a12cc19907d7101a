// The built program in a real terminal. Only the agent is scripted.
import assert from "node:assert/strict";
import { join } from "node:path";
import { Terminal } from "../scripts/terminal/tmux.ts";
import { untilGone } from "../scripts/tools.ts";
import { initialised, started } from "./support/client_session.ts";
import { TestProject } from "./support/project.ts";
import { discovery, fail, plan } from "./support/scripted_agent.ts";

const SHELL = /ready>\s*$/;
const ASKING =
  "# Discovery\n\n## Intent & Scope\nGreet.\n\n## Open questions\n- Which language?\n  - English\n  - French\n";

async function openUi(project, command = "agent-harness", size = undefined) {
  const terminal = await Terminal.open(project, size);
  await terminal.enter(`${command}; echo "exit $?"`);
  await terminal.waitFor("1 Monitor");
  return terminal;
}

async function startLoop(terminal, dollars = "") {
  await terminal.press("s");
  await terminal.waitFor("in any 24 hours?");
  await terminal.enter(dollars);
}

/** A feature that waits for approval. */
async function planned(options = {}) {
  const project = await TestProject.create(options);
  await project.run("queue", "add", "add f", "--id", "f");
  await project.run("loop");
  return project;
}

Deno.test("an idea goes through interview, approval, a park and an answer to a commit", async () => {
  await using project = await TestProject.create({
    script: {
      interviewer: (call) => call.attempt === 1 ? ASKING : discovery(["It greets in French"]),
      planner: () => plan({ id: "b", consumes: ["api"] }, { id: "a", produces: ["api"] }),
      reviewer: (call) =>
        call.task === "b" && call.attempt === 1 ? fail("Tu or vous?", "ambiguity") : undefined,
    },
  });
  await using terminal = await openUi(project);
  await terminal.press("n");
  await terminal.waitFor("New feature");
  await terminal.enter("greet");
  await terminal.waitFor("Which language?", "● English", "1 open question", "Section: edge cases");
  await terminal.press("Down", "Enter");
  await terminal.waitFor("That is all", "Ready to queue", "It greets in French");
  assert.match(project.agent.calls[1].prompt, /Q: Which language\?\nA: French/);
  await terminal.press("Enter");
  await terminal.waitFor("Queued greet");

  await startLoop(terminal, "$2.50");
  await terminal.waitFor("with $2.50 a day");
  await terminal.waitFor("Enter review the plan");
  assert.equal(await terminal.state("window_bell_flag"), "1");
  await terminal.press("Enter");
  await terminal.waitFor("writes src/a.txt", "a (contract: api)", "test: sh check.sh", "by b, a");
  await terminal.press("b");
  await terminal.enter("plenty");
  await terminal.waitFor("Expected a whole number", "> plenty");
  await terminal.press("C-u");
  await terminal.enter("450k");
  await terminal.waitFor("450,000 tokens");
  await terminal.press("a", "y");

  await terminal.waitFor("Enter answer");
  await terminal.press("2");
  await terminal.waitFor("Evidence", "Tu or vous?");
  await terminal.press("Enter");
  await terminal.enter("Vous, 丁寧に");
  await terminal.waitFor("agent-harness land greet", "loop idle");
  await terminal.press("BTab", "BTab");
  await terminal.waitFor("[Diff]", "+greet b, attempt 2");
  await terminal.press("BTab");
  await terminal.waitFor("[Trace]", /planner +█/);
  await terminal.press("3", "Tab");
  await terminal.waitFor("First pass 50%", /ambiguity +1/);
  await terminal.press("q");
  await terminal.waitFor("exit 0");

  assert.deepEqual(await project.committedFiles("greet"), ["src/a.txt", "src/b.txt"]);
  assert.equal((await project.status("greet")).budget.tokens, 450_000);
  assert.equal(project.agent.log().filter((role) => role === "interviewer").length, 2);
  assert.match(project.agent.calls.findLast(({ role }) => role === "developer").prompt, /Vous, 丁寧に/);
});

Deno.test("a strict feature is debated, signed off, refused once, confirmed and landed", async () => {
  await using project = await TestProject.create({
    config: { gates: { plan_requires_architecture_sign_off: true } },
    script: {
      developer(call) {
        call.write("src/a.txt", `${call.task}\n`);
        return "Done.";
      },
    },
  });
  await using terminal = await openUi(project);
  await terminal.press("a", "Tab");
  await terminal.waitFor("● strict");
  await terminal.enter("greet");
  await terminal.waitFor("Queued greet");
  await startLoop(terminal);
  await terminal.waitFor("Enter review the architecture");
  await terminal.press("Enter");
  await terminal.waitFor("• A folder", "One file, since nothing else reads it");
  await terminal.press("d");
  await terminal.enter("Keep it in ASCII");
  await terminal.waitFor("Tester: Keep it in ASCII");
  await terminal.press("a", "y");

  await terminal.waitFor("Enter review the plan");
  await terminal.press("Enter");
  await terminal.waitFor("Tasks, in order", "judged by review");
  await terminal.press("a", "y");

  await terminal.waitFor("Enter review the change");
  await terminal.press("Enter");
  await terminal.waitFor(/Security review.*\n.*Passed/);
  await terminal.press("r");
  await terminal.enter("Say who wrote it");
  await terminal.waitFor("Enter review the change");
  await terminal.press("Enter");
  await terminal.waitFor("• Say who wrote it");
  await terminal.press("a", "y");
  await terminal.waitFor("Press L to land it");
  await terminal.press("L");
  await terminal.waitFor("Land greet on main?");
  await terminal.press("y");
  await terminal.waitFor("Landed on main");

  const [first, second] = project.agent.calls.filter(({ role }) => role === "developer");
  assert.match(first.prompt, /Keep it in ASCII/);
  assert.match(second.prompt, /Say who wrote it/);
  assert.equal(project.read("src/a.txt"), "integration\n");
  await project.run("verify");
});

Deno.test("the report leads to a dismissal, a revision, a landing of all, its undoing and a prune", async () => {
  await using project = await TestProject.create({
    script: {
      developer(call) {
        call.write(`src/${call.task === "integration" ? "a" : call.task}.txt`, `${call.task}\n`);
        return `I wrote ${call.task}.`;
      },
      reviewer: ({ task, attempt }) =>
        task === "b" && attempt === 1 ? fail("Tu or vous?", "ambiguity", "src/b.txt") : undefined,
    },
  });
  await project.queuePlanned(plan("a"), "first");
  await project.queuePlanned(plan("b"), "second");
  await project.run("loop");
  await using terminal = await openUi(project);
  await terminal.press("4");
  await terminal.waitFor(/Needs you[^]*› ◆ second[^]*Finished[^]*first[^]*merges cleanly[^]*I wrote a/);
  await terminal.press("D");
  await terminal.waitFor("● F1");
  await terminal.press("y");
  await terminal.waitFor("Dismissed F1", /Not finished.*\n.*second/);
  await terminal.press("k", "e");
  await terminal.waitFor("Revise first");
  await terminal.enter("Sign it");
  await terminal.waitFor("Reopened first");
  await project.run("loop");
  await terminal.waitFor("A land all");
  await terminal.press("A");
  await terminal.waitFor("Land 2 features: first, second?");
  await terminal.press("Tab");
  await terminal.waitFor("● squash");
  await terminal.press("y");
  await terminal.waitFor("Landed 2 features", "landed on main");
  assert.deepEqual([project.read("src/a.txt"), project.read("src/b.txt")], ["integration\n", "b\n"]);
  assert.equal(await project.git("rev-list", "--count", "main"), "3");

  await terminal.press("j", "c", "BTab");
  await terminal.waitFor("[Record]", "signed by", "Tu or vous?", "Verified", "? keys");
  await terminal.press("U");
  await terminal.waitFor("Take second back from main?");
  await terminal.press("y");
  await terminal.waitFor("Took second back");
  assert.ok(!project.has("src/b.txt"));
  await terminal.press("1", "P", "y");
  await terminal.waitFor("Pruned 2 closed features");
});

Deno.test("with no agent the questionnaire asks, survives a quit, and takes pastes and $EDITOR", async () => {
  await using project = await TestProject.create({
    config: { roles: {} },
    env: { EDITOR: "sh -c 'echo From the editor >>\"$0\"'" },
  });
  await using terminal = await openUi(project, "agent-harness interview add notes");
  await terminal.waitFor("Question 1 of 5", "no agent");
  await terminal.paste("Writers need notes.\n# q is not a key here");
  await terminal.waitFor("q is not a key", "Question 1 of 5");
  await terminal.press("Enter");
  await terminal.waitFor("Question 2 of 5");
  await terminal.type("Sharing?");
  await terminal.press("C-c");
  await terminal.waitFor("interview --resume add-notes", "exit 0");

  await project.run("loop");
  assert.equal((await project.status("add-notes")).status, "parked");

  await terminal.enter("agent-harness interview --resume add-notes");
  await terminal.waitFor("Question 2 of 5", "> Sharing?");
  await terminal.press("Enter", "BTab");
  await terminal.waitFor("Question 2 of 5", "> Sharing?");
  await terminal.press("BSpace", "Enter", "Enter", "Enter");
  await terminal.waitFor("Question 5 of 5");
  await terminal.press("Enter");
  await terminal.waitFor("The text is empty");
  // Ctrl-J and Ctrl-G in one burst with the text, as a busy machine delivers them.
  await terminal.type("A note is saved\n\x07");
  await terminal.waitFor("From the editor");
  await terminal.press("Enter");
  await terminal.waitFor("Ready to queue");
  await terminal.press("Enter");
  await terminal.waitFor("Queued add-notes");

  const document = project.read("specs/add-notes/discovery.md");
  assert.match(document, /Writers need notes\.\n\\# q is not a key here\n\n## Out of Scope\n- Sharing\n/);
  assert.match(document, /- AC1: A note is saved\n- AC2: From the editor\n$/);
  assert.equal((await project.status("add-notes")).stage, "research");
});

Deno.test("a plan is rejected with feedback, and one that changes under the reader is not signed", async () => {
  await using project = await planned();
  await using terminal = await openUi(project);
  await terminal.press("Enter");
  await terminal.waitFor("Tasks, in order");
  await terminal.press("r");
  await terminal.enter("Use two tasks");
  await terminal.waitFor("Rejected the plan of f");
  await project.run("loop");
  assert.match(project.agent.calls.at(-1).prompt, /Use two tasks/);

  await project.run("approve", "f");
  await terminal.waitFor("Press s to start the loop", /s start/);
  await terminal.press("v");
  await terminal.waitFor("Approved by Tester");
  project.write("specs/f/plan.md", plan({ id: "a", footprint: ["src/"] }));
  await terminal.waitFor("Changed since it was signed", "-footprint: [src/a.txt]", "+footprint: [src/]");
  await terminal.press("a", "y");
  await terminal.waitFor("Changed while you were deciding: plan");
  assert.equal((await project.status()).approved, false);
  await terminal.press("Enter", "a", "y");
  await terminal.waitFor("Approved the plan of f");
  assert.equal((await project.status()).approved, true);
});

Deno.test("features are added, reordered, paused and abandoned, the last only on a yes", async () => {
  await using project = await TestProject.create();
  await project.queue("first");
  await using terminal = await openUi(project);
  await terminal.press("a");
  await terminal.enter("second");
  await terminal.waitFor("Queued second");
  await terminal.press("K");
  await terminal.waitFor(/second.*\n.*first/);
  await terminal.press("p");
  await terminal.waitFor("‖ paused");
  await terminal.press("x");
  await terminal.waitFor("Abandon second?");
  await terminal.press("Enter", "n", "j", "x");
  await terminal.waitFor("Abandon first?");
  await terminal.press("y");
  await terminal.waitFor("Abandoned first");
  const { paused, features } = JSON.parse((await project.run("queue", "list", "--json")).stdout);
  assert.deepEqual([paused, features.map(({ id, status }) => `${id} ${status}`)], [
    true,
    ["second pending", "first abandoned"],
  ]);

  const queue = project.read("specs/_queue.json");
  project.write("specs/_queue.json", "{ nope");
  await terminal.press("k");
  await terminal.waitFor("specs/_queue.json:1:3: Not valid JSON", "second");
  project.write("specs/_queue.json", queue);
  await terminal.press("?");
  await terminal.waitFor("Take a landed feature back", /╯\n\s*\n/);
});

Deno.test("q, Ctrl-C and TERM each give the terminal back as it was", async () => {
  await using project = await TestProject.create();
  project.write("run.sh", 'echo $$ >"$HOME/pid"; exec agent-harness');
  await using terminal = await Terminal.open(project);
  const term = () => Deno.kill(Number(Deno.readTextFileSync(join(project.home, "pid"))), "SIGTERM");
  for (
    const [leave, code] of [[() => terminal.press("q"), 0], [() => terminal.press("C-c"), 0], [term, 143]]
  ) {
    await terminal.enter('sh run.sh; echo "exit $?"');
    await terminal.waitFor("No features yet");
    assert.equal(await terminal.state("alternate_on"), "1");
    await leave();
    await terminal.waitFor(new RegExp(`exit ${code}\\nready>\\s*$`));
    assert.deepEqual([await terminal.state("alternate_on"), await terminal.state("cursor_flag")], ["0", "1"]);
    await terminal.enter("echo 'echo is on'");
    await terminal.waitFor(/'echo is on'\necho is on\nready>\s*$/);
  }
});

Deno.test("a slow set-up shows, a flood with escape codes and a resize do no harm, and q leaves the loop", async () => {
  const flood =
    `awk 'BEGIN { for (n = 1; n <= 50000; n++) printf "\\033]2;hijacked\\007\\033[2J\\033[31m行 %d\\n", n }'`;
  const hold = (name) => `until [ -e "$HOME/${name}" ] || [ ! -d "$HOME" ]; do sleep 0.1; done`;
  await using project = await TestProject.create({
    env: { NO_COLOR: "1" },
    config: { workspace: { setup: `echo installing; ${hold("flood")}; ${flood}; ${hold("end")}` } },
  });
  await project.queue();
  await using terminal = await openUi(project, "agent-harness", { width: 200, height: 50 });
  await startLoop(terminal);
  await terminal.waitFor(/set-up and checks \d+s · installing/);
  await terminal.press("Tab", "Tab");
  await terminal.waitFor("[Output]", "installing");
  Deno.writeTextFileSync(join(project.home, "flood"), "");
  await terminal.resize(40, 10);
  const screen = await terminal.waitFor(/│ 行 50000 +│/, "1 Monitor", "? keys");
  assert.equal(screen.trimEnd().split("\n").length, 10);
  assert.doesNotMatch(await terminal.screen({ styled: true }), /\[(\d+;)*3[1-7]m/);
  assert.notEqual(await terminal.state("pane_title"), "hijacked");

  await terminal.resize(80, 24);
  await terminal.press("q");
  await terminal.waitFor("The loop goes on", SHELL);
  assert.equal((await project.status()).status, "running");
  await terminal.enter("agent-harness");
  await terminal.waitFor("loop running");
  const [loop] = Deno.readDirSync(join(project.root, ".git/agent-harness/loops"));
  await terminal.press("S", "y");
  await terminal.waitFor("loop off", "s start");
  await project.exec(["sh", "-c", untilGone(loop.name)]);
  assert.equal((await project.status()).status, "pending");
});

Deno.test("the UI follows a /feature run, and takes its approval", async () => {
  await using project = await initialised({ config: { loop: { auto_approve: false } } });
  await using terminal = await openUi(project);
  const session = await started(project);
  await session.runTo("approval");
  await terminal.waitFor("Enter review the plan");
  await terminal.press("Enter");
  await terminal.waitFor("Tasks, in order");
  await terminal.press("a", "y");
  await terminal.waitFor("Tell its session to go on");
  const { jobs: [job] } = await session.next();
  await session.dispatch(job.agent, job.task);
  await terminal.waitFor("runs it in place", /a +backend +developer \d+s/);
});

Deno.test("closing the window ends the UI", async () => {
  await using project = await TestProject.create();
  await using terminal = await openUi(project, `sh -c 'echo $$ >"$HOME/pid"; exec agent-harness'`);
  const pid = Deno.readTextFileSync(join(project.home, "pid")).trim();
  await terminal.tmux("respawn-pane", "-k", "/bin/sh");
  await terminal.enter(`${untilGone(pid)}; echo "it is" gone`);
  await terminal.waitFor("it is gone");
});

Deno.test("a loop that cannot run says why in the UI", async () => {
  await using project = await TestProject.create({ config: { roles: {} } });
  await project.queue();
  await using terminal = await openUi(project);
  await startLoop(terminal);
  assert.match(await terminal.waitFor("The loop is held up", "loop held up", "hint:"), /claude/);
});

Deno.test("loop on a terminal shows what runs, and keeps its summary and exit codes", async () => {
  const released = Promise.withResolvers();
  await using project = await TestProject.create({ script: { developer: () => released.promise } });
  await project.queue();
  await using terminal = await Terminal.open(project, { width: 100, height: 40 });
  await terminal.enter('agent-harness loop; echo "exit $?"');
  await terminal.waitFor(/a +backend +developer \d+s/, "Health  ok", "approved by auto-approve");
  await terminal.press("C-c");
  await terminal.waitFor("Interrupted. Finished steps are kept", SHELL);
  assert.equal(project.journal().findLast(({ type }) => type === "call_ended").outcome, "stopped");

  released.resolve();
  await terminal.enter('agent-harness loop; echo "exit $?"');
  const screen = await terminal.waitFor("f: committed to feature/f", "exit 0");
  assert.match(screen, /committed \w+ to feature\/f/);
  assert.doesNotMatch(screen, /Health/);
  assert.equal(await terminal.state("cursor_flag"), "1");
});

Deno.test("the demo plays in the UI, takes its answer there, and lands", async () => {
  await using project = await TestProject.create();
  await using terminal = await openUi(project, `TMPDIR=${project.scratch} agent-harness demo`);
  await terminal.waitFor("the agent is a script");
  await terminal.waitFor("What is the tax rate?", "Enter answer");
  await terminal.press("Enter");
  await terminal.enter("8.5%");
  await terminal.waitFor("A to land both");
  await terminal.press("A", "y");
  await terminal.waitFor("Landed 2 features");
  await terminal.press("q");
  assert.doesNotMatch(await terminal.waitFor("sh receipt.sh", "exit 0"), /answer|land --all/);
});

Deno.test("without a terminal the UI refuses, and names the plain command", async () => {
  await using project = await TestProject.create();
  for (const [args, hint] of [[["tui"], /status/], [["interview", "x"], /queue add/], [[], /Usage/]]) {
    const { code, stdout, stderr } = await project.try(...args);
    assert.deepEqual([code, stdout], [2, ""]);
    assert.match(stderr, hint);
  }
  assert.ok(!project.has("specs"));
});
