// One vendor's CLI reviewing another's. Both are real; only the model is scripted.
import { CLAUDE, CODEX } from "./support/agent_clis.ts";
import { startModelServer } from "./support/model_server.ts";
import { assertCompleted, honestModel, projectWith } from "./support/real_agents.ts";

Deno.test("Claude Code develops a feature and Codex reviews it", async () => {
  const team = { developer: CLAUDE, reviewer: CODEX };
  await using server = startModelServer(honestModel(team));
  await using project = await projectWith(team, server);
  await project.run("loop");
  await assertCompleted(project, team);
});
