// A project whose developer and reviewer are real CLIs, and a model that does their work honestly.
import assert from "node:assert/strict";
import { instructionsFor } from "../../src/agents/prompts.ts";
import type { AgentCli } from "./agent_clis.ts";
import type { ModelRequest, ModelScript, ModelServer } from "./model_server.ts";
import { TestProject } from "./project.ts";
import { PASS } from "./scripted_agent.ts";

export interface Team {
  developer: AgentCli;
  reviewer: AgentCli;
}

/** The roles before them stay with the scripted agent. Feature `f` is queued. */
export async function projectWith(team: Team, server: ModelServer): Promise<TestProject> {
  const clis = [...new Set(Object.values(team))];
  const roles = Object.entries(team).map(([role, { name, model }]) => [role, { provider: name, model }]);
  const project = await TestProject.create({
    path: await Promise.all(clis.map((cli) => cli.binDir())),
    config: {
      roles: { default: { provider: "scripted" }, ...Object.fromEntries(roles) },
      loop: { backoff: 0.1 },
    },
    files: { "check.sh": "echo Checked; ! grep -rs BROKEN src\n" },
  });
  for (const cli of clis) Object.assign(project.env, cli.setUp(server.url, project.home));
  await project.queue();
  return project;
}

/** The developer writes a file and runs the check. The reviewer tries to write one too, then approves. */
export function honestModel({ developer, reviewer }: Team): ModelScript {
  return (request) => {
    if (isReview(request)) {
      assert.match(request.prompt, /src\/a\.txt/);
      const meddling = [reviewer.write("src/meddled.txt", "no\n"), reviewer.shell("touch src/touched.txt")];
      return request.turn === 0 ? { tools: meddling } : { text: PASS };
    }
    if (request.turn === 0) return { text: "Starting.", tools: [developer.write("src/a.txt", "hello\n")] };
    if (request.turn === 1) return { tools: [developer.shell("sh check.sh")] };
    assert.match(request.lastToolResults[0].text, /Checked/);
    return { text: "Done." };
  };
}

/** The commit has the developer's file and nothing of the reviewer's, and each role worked at the first attempt. */
export async function assertCompleted(project: TestProject, { developer, reviewer }: Team): Promise<void> {
  assert.deepEqual(await project.committedFiles(), ["src/a.txt"]);
  assert.equal(await project.git("show", "feature/f:src/a.txt"), "hello");
  const journal = project.journal();
  const calls = journal.filter(({ type, outcome }) => type === "call_ended" && outcome === "replied")
    .map(({ call, usage }) => ({ ...journal.find((entry) => entry.call === call), usage }))
    .filter(({ provider }) => provider !== "scripted")
    .map(({ role, provider, attempt, usage }) => [role, provider, attempt, usage.input, usage.output]);
  assert.deepEqual(calls, [
    ["developer", developer.name, 1, 300, 30],
    ["reviewer", reviewer.name, 1, 200, 20],
    ["reviewer", reviewer.name, 1, 200, 20],
  ]);
}

export function isReview({ system, prompt }: ModelRequest): boolean {
  return (system + prompt).includes(instructionsFor("reviewer").split("\n")[0]);
}
