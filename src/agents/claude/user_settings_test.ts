import assert from "node:assert/strict";
import { AgentRig } from "../../../tests/support/agent_rig.ts";

Deno.test("the checkout's login and deny rules outrank the user's, and the credential in use is named", async () => {
  using rig = new AgentRig();
  const refusal = { type: "result", is_error: true, api_error_status: 401 };
  const keep = 'for a; do case "$a" in --settings=*) cat "${a#*=}" > given.json;; esac; done';
  rig.program("claude", `${keep}; echo '${JSON.stringify(refusal)}'`);
  const write = (path: string, settings: object) => rig.write(path, JSON.stringify(settings));
  write(`${rig.home}/.claude/settings.json`, {
    model: "home",
    apiKeyHelper: "home",
    env: { A: "1", B: "1" },
  });
  write(`${rig.checkout}/.claude/settings.json`, { model: "project" });
  const local = write(`${rig.checkout}/.claude/settings.local.json`, {
    apiKeyHelper: "local",
    env: { B: "2" },
    permissions: { allow: ["Bash(ssh *)"], deny: ["Read(/keys/**)"] },
  });
  const { outcome } = await rig.call();
  assert.ok(outcome.hint.includes(`"apiKeyHelper" in ${local}`), outcome.hint);
  const { model, apiKeyHelper, env, permissions } = JSON.parse(
    Deno.readTextFileSync(`${rig.workspace}/given.json`),
  );
  assert.deepEqual([model, apiKeyHelper, env.A, env.B], ["project", "local", "1", "2"]);
  assert.deepEqual([permissions.allow.includes("Bash(ssh *)"), permissions.deny], [false, [
    "Read(./keys/**)",
  ]]);

  const bedrock = { CLAUDE_CODE_USE_BEDROCK: "1", AWS_BEARER_TOKEN_BEDROCK: "a", ANTHROPIC_API_KEY: "b" };
  assert.match((await rig.call({ env: bedrock })).outcome.hint, /set in AWS_BEARER_TOKEN_BEDROCK:/);
});
