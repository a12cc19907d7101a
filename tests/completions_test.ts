import assert from "node:assert/strict";
import { outputOf, TestProject } from "./support/project.ts";

Deno.test("bash completes a command and a feature's id through the printed script", async () => {
  await using project = await TestProject.create();
  await project.queue();
  const script = `eval "$(agent-harness completions bash)"
    tab() { COMP_WORDS=(agent-harness "$@") COMP_CWORD=$#; _agent_harness; echo "\${COMPREPLY[*]}"; }
    tab appr; tab approve ""; tab --vers; cd ..; tab approve ""`;
  const { stdout, stderr } = await outputOf(project.spawn(["bash", "-c", script]));
  assert.deepEqual([stdout, stderr], ["approve\nf\n--version\n\n", ""]);
});
