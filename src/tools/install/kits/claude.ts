// Claude Code: /feature with its agents, the hook lines, the server and a block in CLAUDE.md.
import { relative } from "node:path";
import { HarnessError } from "../../../core/error.ts";
import { OLDER_TOOL } from "../../../interop/loop_harness_install.ts";
import { addBlock, CLAUDE_MD, removeBlock } from "../block.ts";
import { catalog } from "../catalog.ts";
import { addGenerated } from "../generated.ts";
import { addServer, removeServer } from "../mcp_json.ts";
import { findOlderTool, retireOlderTool } from "../older_tool.ts";
import { ALLOW_RULES, DENY_RULES } from "../permissions.ts";
import { CLAUDE_SETTINGS, unwireSettings, wireSettings } from "../settings.ts";
import type { Kit } from "./kit.ts";
import block from "../../../../templates/claude_block.md" with { type: "text" };

export const claude: Kit = {
  files: (root) => catalog(root, "local").files,
  hookFiles: [CLAUDE_SETTINGS],
  blocks: [CLAUDE_MD],

  install(draft, manifest, { force, deny, printSettings }, { root, repository }): string {
    const older = findOlderTool(root);
    if (older && printSettings) {
      throw new HarnessError("usage", `The hooks of ${OLDER_TOOL} cannot be replaced with --print-settings`, {
        hint: "Leave the option out, or uninstall that tool first",
      });
    }
    // Settings go first, so that they never name a script that is already gone.
    if (!printSettings) {
      const additions = { allow: ALLOW_RULES, deny: deny ? DENY_RULES : [], isObsolete: older?.runs };
      wireSettings(draft, manifest.settings, CLAUDE_SETTINGS, additions);
    }
    const backup = repository
      ? relative(root, `${repository.stateDir}/replaced`)
      : ".claude/.harness/replaced";
    if (older) retireOlderTool(draft, older, backup);

    const generated = catalog(root, "local", (path) => older?.files.includes(path) ?? false);
    addGenerated(draft, manifest, generated, force);
    addBlock(draft, manifest, CLAUDE_MD, block.replace("{{command}}", generated.command), force);
    addServer(draft, manifest);
    return `Commit these files, start Claude Code in ${root} and type ${generated.command} <request>`;
  },

  unwire(draft, manifest): void {
    unwireSettings(draft, manifest.settings, CLAUDE_SETTINGS);
    removeBlock(draft, manifest, CLAUDE_MD);
    removeServer(draft, manifest);
  },
};
