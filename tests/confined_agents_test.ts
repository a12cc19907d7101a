// The real Claude Code and Codex inside the sandbox. Only the model is scripted.
import { CLAUDE, CODEX } from "./support/agent_clis.ts";
import { testConfined } from "./support/confined_agent.ts";

for (const cli of [CLAUDE, CODEX]) testConfined(cli);
