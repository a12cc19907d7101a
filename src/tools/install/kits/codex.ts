// Codex: the hook lines, the server and a block in AGENTS.md.
import block from "../../../../templates/codex_block.md" with { type: "text" };
import { addBlock, AGENTS_MD, removeBlock } from "../block.ts";
import { addCodexServer, CODEX_CONFIG, removeCodexServer } from "../codex_config.ts";
import { type HookFile, unwireSettings, wireSettings } from "../settings.ts";
import type { Kit } from "./kit.ts";

export const CODEX_HOOKS: HookFile = { path: ".codex/hooks.json", client: "codex" };

export const codex: Kit = {
  files: () => new Map(),
  hookFiles: [CODEX_HOOKS],
  blocks: [AGENTS_MD, CODEX_CONFIG],

  install(draft, manifest, { force }, { root }): string {
    wireSettings(draft, manifest.settings, CODEX_HOOKS);
    addCodexServer(draft, manifest, force);
    addBlock(draft, manifest, AGENTS_MD, block, force);
    return [
      "Commit these files. Codex skips a hook without a word until you trust it, so:",
      `  1. Start codex in ${root} and trust the project.`,
      "  2. Type /hooks and trust each agent-harness hook. Do so again after an upgrade.",
      '  3. Ask for a feature "with agent-harness".',
    ].join("\n");
  },

  unwire(draft, manifest): void {
    unwireSettings(draft, manifest.settings, CODEX_HOOKS);
    removeCodexServer(draft, manifest);
    removeBlock(draft, manifest, AGENTS_MD);
  },
};
