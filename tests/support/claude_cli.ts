// The real Claude Code CLI for tests, and an environment in which it can reach only a scripted server.
import { join } from "node:path";
import { cached, npmInstall } from "./commands.ts";

export const PLATFORM = `${Deno.build.os}-${Deno.build.arch === "aarch64" ? "arm64" : "x64"}`;
const VERSION = "2.1.358";

/** A folder that holds `claude` and nothing else. The first call on a machine installs it from npm. */
export async function claudeBinDir(): Promise<string> {
  // Straight from this platform's package, so that no install script has to run.
  const pack = `@anthropic-ai/claude-code-${PLATFORM}`;
  const folder = await cached(`claude-${VERSION}`, async (folder) => {
    await npmInstall(folder, `${pack}@${VERSION}`);
    Deno.mkdirSync(join(folder, "bin"));
    Deno.renameSync(join(folder, "node_modules", pack, "claude"), join(folder, "bin/claude"));
  });
  return join(folder, "bin");
}

/** The whole environment but PATH. Start the process with `clearEnv`, so that no real key reaches it. */
export function claudeEnv(serverUrl: string, home: string): Record<string, string> {
  return {
    HOME: home,
    CLAUDE_CONFIG_DIR: join(home, ".claude"),
    ANTHROPIC_BASE_URL: serverUrl,
    ANTHROPIC_API_KEY: "made-up-key",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    // By default the first turn does not wait for a server that a busy machine is slow to start.
    CLAUDE_CODE_MCP_STARTUP_WAIT_MS: "30000",
    DISABLE_AUTOUPDATER: "1",
    DISABLE_TELEMETRY: "1",
    DISABLE_ERROR_REPORTING: "1",
  };
}
