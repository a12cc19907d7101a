// Refuses a git or an agent CLI that is too old for the options that it would be given. Spends nothing.
import semver from "semver";
import type { Provider } from "../../agents/provider.ts";
import { HarnessError } from "../../core/error.ts";
import { oneLine } from "../../core/text.ts";
import { git } from "../../exec/git/git.ts";
import { runInScratch } from "./doctor/run.ts";

const OLDEST_GIT = "2.31.0";

/** By program: the oldest version that is known to work. One that is not listed has no known limit. */
const OLDEST_AGENTS: Record<string, { version: string; hint: string }> = {
  claude: { version: "2.1.243", hint: "Upgrade it: claude update" },
  // Before it, `codex exec` passed over the hooks that carry the gates.
  codex: { version: "0.138.0", hint: "Upgrade it: npm i -g @openai/codex" },
  gemini: { version: "0.39.1", hint: "Upgrade it: npm i -g @google/gemini-cli" },
  pi: { version: "0.75.0", hint: "Under Node 22.19 or later, run: npm i -g @earendil-works/pi-coding-agent" },
};

/** Throws an operational error for the first that is too old. Each provider has to be installed. */
export async function assertVersions(providers: Provider[]): Promise<void> {
  const limited = providers.filter(({ versionCommand }) =>
    Object.hasOwn(OLDEST_AGENTS, versionCommand?.[0] ?? "")
  );
  const distinct = new Map(limited.map((provider) => [provider.name, provider]));
  await Promise.all([gitVersion(), ...[...distinct.values()].map(agentVersion)]);
}

export async function gitVersion(): Promise<string> {
  const said = await git(".", ["--version"]);
  assertAtLeast("git", said, OLDEST_GIT, "Upgrade git");
  return said;
}

/** What the CLI says of its version, and why it failed to if it did. A custom command is never started. */
export async function agentVersion(
  { name, versionCommand }: Provider,
): Promise<{ said: string; fault?: string }> {
  if (!versionCommand) return { said: "" };
  const { stdout, stderr, fault } = await runInScratch(versionCommand);
  const said = oneLine(stdout || stderr);
  const oldest = OLDEST_AGENTS[versionCommand[0] ?? ""];
  if (oldest && !fault) assertAtLeast(name, said, oldest.version, oldest.hint);
  return { said, fault };
}

/** A version that cannot be read, as a wrapper's may be, gets the benefit of the doubt. */
function assertAtLeast(name: string, said: string, oldest: string, hint: string): void {
  const version = semver.coerce(/\d+\.\d+\.\d+/.exec(said)?.[0]);
  if (!version || semver.gte(version, oldest)) return;
  throw new HarnessError("operational", `${name} ${version} is too old: ${oldest} or later is needed`, {
    hint,
  });
}
