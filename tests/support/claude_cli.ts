// The real Claude Code CLI for tests, and an environment in which it can reach only a scripted server.
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { exists, remove } from "../../src/exec/system/files.ts";

const VERSION = "2.1.358";
const FOLDER = fileURLToPath(new URL(`../../.cache/claude-${VERSION}`, import.meta.url));
const BIN_DIR = join(FOLDER, "bin");

/** A folder that holds `claude` and nothing else. The first call on a machine installs it from npm. */
export async function claudeBinDir(): Promise<string> {
  if (exists(BIN_DIR)) return BIN_DIR;
  Deno.mkdirSync(dirname(FOLDER), { recursive: true });
  using guard = Deno.openSync(`${FOLDER}.lock`, { create: true, write: true });
  await guard.lock(true);
  if (!exists(BIN_DIR)) await install();
  return BIN_DIR;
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

/** Takes the executable straight from this platform's package, so that no install script has to run. */
async function install(): Promise<void> {
  const name = `@anthropic-ai/claude-code-${Deno.build.os}-${
    Deno.build.arch === "aarch64" ? "arm64" : "x64"
  }`;
  const staging = join(FOLDER, "staging");
  remove(staging);
  Deno.mkdirSync(join(staging, "bin"), { recursive: true });
  const { success, stderr } = await new Deno.Command("npm", {
    args: [
      "install",
      "--prefix",
      staging,
      "--ignore-scripts",
      "--no-audit",
      "--no-fund",
      `${name}@${VERSION}`,
    ],
  }).output();
  if (!success) throw new Error(`Cannot install ${name}: ${new TextDecoder().decode(stderr)}`);
  Deno.renameSync(join(staging, "node_modules", name, "claude"), join(staging, "bin", "claude"));
  Deno.renameSync(join(staging, "bin"), BIN_DIR);
  remove(staging);
}
