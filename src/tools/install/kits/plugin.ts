// One folder that Claude Code and Codex each load as a plugin, by a manifest of their own.
import { formatJson } from "../../../core/documents/json_file.ts";
import { VERSION } from "../../../exec/system/self.ts";
import { type Catalog, catalog } from "../catalog.ts";
import { addGenerated } from "../generated.ts";
import { hookSettings } from "../hook_lines.ts";
import { PLUGIN_NAME } from "../layout.ts";
import { CODEX_SERVER, SERVER, SERVER_NAME } from "../server.ts";
import type { HookFile } from "../settings.ts";
import type { Kit } from "./kit.ts";

const CLAUDE_HOOKS: HookFile = { path: "hooks/hooks.json", client: "claude" };
const CODEX_HOOKS: HookFile = { path: ".codex-plugin/hooks.json", client: "codex" };
const CODEX_SERVERS = ".codex-plugin/mcp.json";

export const plugin: Kit = {
  files: (root) => contents(root).files,
  hookFiles: [CLAUDE_HOOKS, CODEX_HOOKS],
  blocks: [],

  install(draft, manifest, { force }, { root }): string {
    const generated = contents(root);
    addGenerated(draft, manifest, generated, force);
    return `Try it with claude --plugin-dir and ${generated.command} <request>. Its README has the steps for Codex`;
  },
};

function contents(root: string): Catalog {
  const description = "Takes a feature request to a reviewed, tested commit.";
  const author = { name: PLUGIN_NAME };
  const identity = { name: PLUGIN_NAME, version: VERSION, description, author, license: "MIT" };
  const json = {
    ".claude-plugin/plugin.json": { ...identity, mcpServers: { [SERVER_NAME]: SERVER } },
    // Codex reads this marketplace too.
    ".claude-plugin/marketplace.json": {
      name: `${PLUGIN_NAME}-local`,
      description,
      owner: author,
      plugins: [{ name: PLUGIN_NAME, source: "./", description }],
    },
    ".codex-plugin/plugin.json": {
      ...identity,
      hooks: `./${CODEX_HOOKS.path}`,
      mcpServers: `./${CODEX_SERVERS}`,
    },
    [CODEX_SERVERS]: { mcpServers: { [SERVER_NAME]: CODEX_SERVER } },
    // A plugin serves many repositories, so its lines have to look for the rules themselves.
    ...Object.fromEntries(
      plugin.hookFiles.map(({ path, client }) => [path, { hooks: hookSettings(true, client) }]),
    ),
  };
  const generated = catalog(root, "plugin");
  for (const [path, value] of Object.entries(json)) generated.files.set(path, formatJson(value));
  return generated;
}
