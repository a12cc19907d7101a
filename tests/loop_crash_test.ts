// The loop is killed or interrupted at each point of a feature, and started again.
import assert from "node:assert/strict";
import { isRunning, until } from "./support/agent_rig.ts";
import { outputOf, PROGRAM, TestProject } from "./support/project.ts";
import { fail, plan } from "./support/scripted_agent.ts";
import { processesWith } from "../scripts/tools.ts";

const never = () => new Promise<never>(() => {});

Deno.test("kill -9 in every call, set-up, check and hook ends in the same code, with no step paid for twice", async () => {
  await using project = await TestProject.create();
  project.configure({
    checks: { test: `${project.probe("check")} && sh check.sh` },
    workspace: { setup: project.probe("setup") },
  });
  const hook = (name: string, body: string) =>
    project.write(`.git/hooks/${name}`, `#!/bin/sh\n${body}\n`, 0o755);
  hook("pre-commit", project.probe("pre_commit"));
  hook("post-commit", project.probe("post_commit"));
  hook(
    "reference-transaction",
    `if [ $1 = committed ] && grep -q feature/f; then ${project.probe("branched")}; fi`,
  );

  const behaviour = {
    planner: () => plan("a", { id: "b", footprint: ["src/"] }),
    reviewer: ({ task, attempt }) => task === "integration" && attempt === 1 ? fail("A gap") : undefined,
  };
  let loop: Deno.ChildProcess;
  const [killedAt, answered, victims] = [new Set<string>(), [] as string[], [] as number[]];
  const roles = ["interviewer", "researcher", "planner", "developer", "reviewer"];
  for (const role of [...roles, "setup", "check", "pre_commit", "post_commit", "branched"]) {
    project.agent.script[role] = (call) => {
      const point = role === "check"
        ? `check after ${answered.at(-1)}`
        : `${role} ${call.task} ${call.attempt}`;
      if (killedAt.has(point)) {
        if (roles.includes(role)) answered.push(`${role}${call.task && `:${call.task}`}`);
        return behaviour[role]?.(call);
      }
      killedAt.add(point);
      if (role === "developer") call.write("src/half-done.txt", "BROKEN");
      victims.push(call.pid);
      loop.kill("SIGKILL");
      // The hook that the branch's update runs is git's child, and no concern of the next loop.
      return role === "branched" ? loop.status.then(() => "") : never();
    };
  }
  await project.queue();
  do {
    loop = project.spawn([PROGRAM, "loop"], { stdout: "null", stderr: "null" });
  } while ((await loop.status).signal === "SIGKILL");

  assert.equal((await loop.status).code, 0);
  assert.deepEqual(answered, [
    ...["interviewer", "researcher", "planner", "developer:a", "reviewer:a", "developer:b", "reviewer:b"],
    ...["reviewer:integration", "developer:integration", "reviewer:integration"],
  ]);
  assert.equal(killedAt.size, answered.length + 8, "four runs of the checks, the set-up and three hooks");
  assert.deepEqual(victims.slice(0, -1).filter(isRunning), []);
  assert.deepEqual(await project.committedFiles(), ["src/a.txt", "src/b.txt", "src/integration.txt"]);
  assert.equal(await project.git("show", "feature/f:src/b.txt"), "f b, attempt 1");
  assert.equal(await project.git("rev-list", "--count", "main..feature/f"), "1");
  assert.equal((await project.git("worktree", "list")).split("\n").length, 1);
  assert.equal(JSON.parse(project.read("specs/_queue.json")).features[0].status, "done");
  await project.git("merge", "feature/f");
});

for (const [signal, code] of [["SIGINT", 130], ["SIGTERM", 143], ["SIGKILL", 137]] as const) {
  Deno.test(`no agent's grandchild outlives ${signal}, and no attempt is spent`, async () => {
    await using project = await TestProject.create();
    const mark = `MARK_${crypto.randomUUID().slice(0, 8)}`;
    const hasGrandchild = () => processesWith(mark).length > 0;
    const spawner = `if [ $HARNESS_ROLE = developer ] && mkdir ~/once; then ` +
      `${mark}=1 setsid sleep 600 >/dev/null 2>&1 & fi; exec "$@"`;
    project.configure({
      providers: { scripted: { command: ["sh", "-c", spawner, "-", ...project.agent.command] } },
    });
    project.agent.script.developer = (call) => {
      call.write("src/a.txt", "half");
      loop.kill(signal);
      return never();
    };
    await project.queuePlanned();
    const loop = project.spawn([PROGRAM, "loop"]);
    assert.equal((await outputOf(loop)).code, code);
    assert.equal(hasGrandchild(), signal === "SIGKILL");
    const { status, tasks } = await project.status();
    assert.deepEqual([status, tasks[0].attempts], ["pending", 0]);

    let survived: boolean;
    project.agent.script.developer = (call) => {
      survived = hasGrandchild();
      // An orderly stop keeps the work in hand.
      call.write(
        "src/a.txt",
        signal === "SIGKILL" ? "half and whole" : `${call.read("src/a.txt")} and whole`,
      );
      return "Done.";
    };
    await project.loopUntilDone();
    assert.equal(survived, false);
    assert.equal(await project.git("show", "feature/f:src/a.txt"), "half and whole");
  });
}

Deno.test("an interrupted check is no result, and a journal line cut short is no entry", async () => {
  await using project = await TestProject.create();
  project.configure({ checks: { test: project.probe("check") } });
  project.agent.script.check = () => {
    if (project.agent.calls.length !== 3) return;
    loop.kill("SIGTERM");
    return never();
  };
  await project.queuePlanned();
  const loop = project.spawn([PROGRAM, "loop"]);
  assert.match((await outputOf(loop)).stdout, /Interrupted/);
  await until(() => !isRunning(project.agent.calls[2].pid));
  project.edit(".git/agent-harness/features/f/journal.jsonl", /$/, '{"v":1,"type":"judg');
  await project.loopUntilDone();
  assert.deepEqual(
    project.agent.log(),
    ["check", "developer:a", "check", "check", "reviewer:a", "reviewer:integration"],
  );
});

Deno.test("an agent that goes silent is ended, and that spends an attempt", async () => {
  await using project = await TestProject.create({
    config: { loop: { idle_timeout: 0.5 }, retries: { mechanical: 0 } },
    script: { developer: never },
  });
  await project.queuePlanned();
  assert.match((await project.loopUntilParked()).question, /silent for 0\.5 s \(loop\.idle_timeout\)/);
});
