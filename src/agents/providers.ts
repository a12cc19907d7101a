// Turns a provider's name in the config into the provider.
import { resolve } from "node:path";
import type { Config } from "../core/config.ts";
import { HarnessError } from "../core/error.ts";
import { isPath } from "../exec/system/executable.ts";
import type { Adapter } from "./adapter.ts";
import { antigravity } from "./antigravity.ts";
import { claude } from "./claude/claude.ts";
import { codex } from "./codex.ts";
import { customProvider } from "./custom.ts";
import { gemini } from "./gemini.ts";
import { grok } from "./grok.ts";
import { opencode } from "./opencode.ts";
import { pi } from "./pi.ts";
import type { Provider } from "./provider.ts";
import { streamingProvider } from "./streaming.ts";

const BUILT_IN: Adapter[] = [claude, codex, gemini, pi, opencode, grok, antigravity];

/** A custom provider wins over a built-in one of the same name. `root` is the user's checkout. */
export function createProvider(name: string, custom: Config["providers"], root: string): Provider {
  const command = Object.hasOwn(custom, name) ? custom[name]?.command : undefined;
  if (command) {
    const [program = "", ...args] = command;
    return customProvider(name, [isPath(program) ? resolve(root, program) : program, ...args]);
  }
  const adapter = BUILT_IN.find((candidate) => candidate.name === name);
  if (adapter) return streamingProvider(adapter, root);
  const known = new Set([...BUILT_IN.map((candidate) => candidate.name), ...Object.keys(custom)]);
  throw new HarnessError("operational", `Unknown provider "${name}": known are ${[...known].join(", ")}`, {
    hint:
      `Correct the name in the flag or under "roles" in harness.config.json, or define it under "providers"`,
  });
}
