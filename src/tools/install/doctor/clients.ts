// Checks what each client needs besides its hook lines: the server, and the user's trust.
import { join } from "node:path";
import { folderIn } from "../../../agents/needs.ts";
import { exists, isFile, readText } from "../../../exec/system/files.ts";
import { CODEX_CONFIG, hasServer, parseCodexConfig } from "../codex_config.ts";
import { hookArguments } from "../hook_lines.ts";
import { CODEX_HOOKS } from "../kits/codex.ts";
import { PI_EXTENSION } from "../kits/pi.ts";
import { MCP_JSON, registeredIn } from "../mcp_json.ts";
import { type FoundHook, isOurs, listHooks } from "../settings.ts";
import type { Site } from "../site.ts";
import { error, type Finding, info, runInit, warning } from "./finding.ts";
import { probe, settingsIfValid } from "./wiring.ts";

/** /feature does without the server, so a user may well have taken it out. */
export function* checkClaudeServer({ root }: Site): Iterable<Finding> {
  if (registeredIn(readText(join(root, MCP_JSON))) !== undefined) return;
  yield info("server_missing", `${MCP_JSON} does not register the MCP server`, runInit("claude"));
}

export function* checkCodexServer({ root }: Site): Iterable<Finding> {
  if (hasServer(readText(join(root, CODEX_CONFIG.file)))) return;
  yield error("server_missing", `${CODEX_CONFIG.file} does not register the MCP server`, runInit("codex"));
}

export function* checkCodexTrust({ root }: Site): Iterable<Finding> {
  const home = folderIn("CODEX_HOME", "~/.codex");
  const [path, hooksPath] = [join(home, "config.toml"), join(root, CODEX_HOOKS.path)];
  const { projects, hooks, features } = parseCodexConfig(readText(path), path);
  // It is no fault on the machine of a teammate who never uses Codex.
  const report = exists(home) ? warning : info;
  if (features.hooks === false) {
    yield error("hooks_disabled", `${path} turns hooks off`, "Remove features.hooks");
  }
  // A linked worktree may be trusted under the path of its main checkout.
  const isLinked = isFile(join(root, ".git"));
  if (isLinked) {
    yield info("trust_unknown", "Codex's trust is not checked in a linked worktree", "Type /hooks in Codex");
    return;
  }
  if (projects[root]?.trust_level !== "trusted") {
    const message = "Codex does not trust this project, so it loads neither the hooks nor the server";
    yield report("untrusted", message, `Start codex in ${root} and trust the project`);
  }
  const stateOf = ({ event, group, index }: FoundHook): Record<string, unknown> | undefined =>
    hooks.state[`${hooksPath}:${event.replace(/(?<=.)[A-Z]/g, "_$&").toLowerCase()}:${group}:${index}`];
  const skipped = listHooks(settingsIfValid(hooksPath)).filter(isOurs)
    .filter((hook) => !stateOf(hook)?.trusted_hash || stateOf(hook)?.enabled === false);
  if (skipped.length > 0) {
    const message = `Codex skips the hooks for ${skipped.map(({ event }) => event).join(", ")}`;
    yield report("untrusted", message, "Type /hooks in Codex, and trust and enable them");
  }
}

export async function* checkPi(): AsyncIterable<Finding> {
  yield await probe(`agent-harness ${hookArguments("PreToolUse").join(" ")} --client pi`, PI_EXTENSION);
  const hint = "Type /harness status in Pi to see that it has";
  yield info("trust_unknown", "Pi loads the extension only at the top of a project that you trust", hint);
}
