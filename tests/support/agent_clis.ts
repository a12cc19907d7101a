// The real Codex, Gemini, Pi and OpenCode CLIs for tests, each set up to reach only a scripted server.
import { dirname, join } from "node:path";
import { claudeBinDir, claudeEnv, PLATFORM } from "./claude_cli.ts";
import { cached, npmInstall } from "./commands.ts";
import type { ToolCall } from "./model_server.ts";

export interface AgentCli {
  name: string;
  /** A model that the scripted server stands in for. */
  model: string;
  /** A folder that holds the program and nothing else. The first call on a machine installs it from npm. */
  binDir(): Promise<string>;
  /** Writes its settings into a fresh `home`, and returns the whole environment but PATH. Use `clearEnv`. */
  setUp(serverUrl: string, home: string): Record<string, string>;
  /** The tool calls with which a model creates a file and runs a command. */
  write(path: string, content: string): ToolCall;
  shell(command: string): ToolCall;
}

const DENO = `"$TEST_DENO" run -A --no-config --no-lock --node-modules-dir=manual`;
const KEY = "made-up-key";

export const CLAUDE: AgentCli = {
  name: "claude",
  model: "sonnet",
  binDir: claudeBinDir,
  setUp: claudeEnv,
  write: (file_path, content) => ({ name: "Write", input: { file_path, content } }),
  shell: (command) => ({ name: "Bash", input: { command } }),
};

export const CODEX: AgentCli = {
  name: "codex",
  // The other models call their tools through JavaScript.
  model: "gpt-5.5",
  binDir: () => install("codex", "@openai/codex", "0.177.3", "bin/codex.js", "node"),
  setUp(url, home) {
    save(
      join(home, ".codex/config.toml"),
      `model_provider = "scripted"
chatgpt_base_url = "${url}/backend"
check_for_update_on_startup = false
web_search = "disabled"
analytics.enabled = false
feedback.enabled = false
otel.metrics_exporter = "none"

[model_providers.scripted]
name = "scripted"
base_url = "${url}/v1"
wire_api = "responses"
env_key = "SCRIPTED_API_KEY"

[features]
plugins = false
remote_plugin = false
apps = false
api_key_model_discovery = false
daemon_auto_start = false
daemon_updates = false
`,
    );
    return { HOME: home, SCRIPTED_API_KEY: KEY };
  },
  write: (path, content) => ({
    name: "apply_patch",
    input: {
      text: `*** Begin Patch\n*** Add File: ${path}\n${
        content.trimEnd().replace(/^/gm, "+")
      }\n*** End Patch\n`,
    },
  }),
  shell: (cmd) => ({ name: "exec_command", input: { cmd, login: false } }),
};

export const GEMINI: AgentCli = {
  name: "gemini",
  model: "gemini-2.5-pro",
  binDir: () => install("gemini", "@google/gemini-cli", "0.72.0", "bundle/gemini.js", "node"),
  setUp(url, home) {
    const settings = {
      security: { auth: { selectedType: "gemini-api-key" } },
      privacy: { usageStatisticsEnabled: false },
      telemetry: { enabled: false },
      // By default it retries a 429 for four minutes.
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false, maxAttempts: 1 },
      tools: { useRipgrep: false },
    };
    save(join(home, ".gemini/settings.json"), JSON.stringify(settings));
    return { HOME: home, GEMINI_API_KEY: KEY, GOOGLE_GEMINI_BASE_URL: url };
  },
  write: (file_path, content) => ({ name: "write_file", input: { file_path, content } }),
  shell: (command) => ({ name: "run_shell_command", input: { command } }),
};

export const PI: AgentCli = {
  name: "pi",
  model: "scripted/m1",
  // It needs Node 22, which not every machine has. Deno is there.
  binDir: () =>
    install("pi", "@earendil-works/pi-coding-agent", "1.10.0", "dist/bundle/cli-runtime.js", DENO),
  setUp(url, home) {
    const scripted = { baseUrl: `${url}/v1`, api: "openai-completions", apiKey: KEY, models: [{ id: "m1" }] };
    save(join(home, ".pi/agent/models.json"), JSON.stringify({ providers: { scripted } }));
    const settings = { enableInstallTelemetry: false, retry: { baseDelayMs: 10 } };
    save(join(home, ".pi/agent/settings.json"), JSON.stringify(settings));
    return {
      HOME: home,
      PI_OFFLINE: "1",
      PI_TELEMETRY: "0",
      TEST_DENO: Deno.execPath(),
      DENO_NO_UPDATE_CHECK: "1",
    };
  },
  write: (path, content) => ({ name: "write", input: { path, content } }),
  shell: (command) => ({ name: "bash", input: { command } }),
};

export const OPENCODE: AgentCli = {
  name: "opencode",
  model: "scripted/m1",
  binDir: () => install("opencode", `opencode-${PLATFORM}`, "1.19.5", "bin/opencode"),
  setUp(url, home) {
    const scripted = {
      npm: "@ai-sdk/openai-compatible",
      options: { baseURL: `${url}/v1`, apiKey: KEY },
      models: { m1: {} },
    };
    const config = {
      autoupdate: false,
      share: "disabled",
      enabled_providers: ["scripted"],
      provider: { scripted },
    };
    save(join(home, ".config/opencode/opencode.json"), JSON.stringify(config));
    // Every start asks npm for a package that it can do without.
    save(join(home, ".npmrc"), `registry=${url}/npm/\n`);
    const switches = ["AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS"];
    return { HOME: home, ...Object.fromEntries(switches.map((name) => [`OPENCODE_DISABLE_${name}`, "1"])) };
  },
  write: (filePath, content) => ({ name: "write", input: { filePath, content } }),
  shell: (command) => ({ name: "bash", input: { command, description: "Run it" } }),
};

/** `program` is a path in the package, and `runtime` is what runs it. */
async function install(name: string, pack: string, version: string, program: string, runtime = "") {
  const folder = await cached(`${name}-${version}`, async (folder) => {
    await npmInstall(folder, `${pack}@${version}`);
    const command = `${runtime} "\${0%/*}/../node_modules/${pack}/${program}"`;
    save(join(folder, "bin", name), `#!/bin/sh\nexec ${command} "$@"\n`, 0o755);
  });
  return join(folder, "bin");
}

function save(path: string, text: string, mode?: number): void {
  Deno.mkdirSync(dirname(path), { recursive: true });
  Deno.writeTextFileSync(path, text, { mode });
}
