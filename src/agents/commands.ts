// Which shell commands a developer may run, whatever the CLI: the checks, and the toolchain that they imply.
import { programName, simpleCommands } from "../exec/shell/words.ts";
import type { Permissions } from "./provider.ts";

/** Git commands that move history or touch what all worktrees share. The harness makes the commit. */
export const DENIED_GIT_COMMANDS: readonly string[] = [
  "am",
  "cherry-pick",
  "commit",
  "merge",
  "pull",
  "push",
  "rebase",
  "revert",
  "stash",
  "switch",
  "update-ref",
  "worktree",
];

/** Commands that ship work before it is reviewed. */
export const DENIED_COMMANDS: readonly string[] = [
  ..."npm pnpm yarn bun deno cargo uv poetry".split(" ").map((program) => `${program} publish`),
  "gh pr create",
  "gh pr merge",
];

/** Both lists, for a CLI whose rules are plain prefixes. */
export const DENIED_PREFIXES: readonly string[] = [
  ...DENIED_COMMANDS,
  ...DENIED_GIT_COMMANDS.map((verb) => `git ${verb}`),
];

/** Commands for looking around, which some CLIs do not grant by themselves. */
export const LOOKING_COMMANDS: readonly string[] = [
  ..."cat cd grep head ls pwd tail wc".split(" "),
  ..."blame diff grep log ls-files show status".split(" ").map((verb) => `git ${verb}`),
];

const WEB_COMMANDS = ["curl", "wget"];

/** A check that runs a program in `seenAs` grants that program and `tools`, with any arguments. */
const TOOLCHAINS: { seenAs: string; tools: string }[] = [
  { seenAs: "node npm npx", tools: "node npm npx" },
  { seenAs: "pnpm yarn", tools: "node npx" },
  { seenAs: "bun bunx", tools: "bun bunx" },
  {
    seenAs: "python python3 pytest pip pip3 uv poetry pdm hatch tox ruff mypy",
    tools: "python python3 pytest",
  },
  { seenAs: "go", tools: "go gofmt" },
  { seenAs: "cargo", tools: "cargo rustc rustfmt" },
  { seenAs: "mvn mvnw gradle gradlew", tools: "java javac" },
  { seenAs: "bundle rake rspec ruby", tools: "bundle rake rspec ruby" },
  { seenAs: "composer php phpunit", tools: "composer php" },
  { seenAs: "cmake ctest", tools: "cmake ctest" },
  { seenAs: "deno dotnet make just mix swift zig dart flutter", tools: "" },
];

/** The command prefixes that a role may run. */
export function grantedCommands({ write, commands, allow, network }: Permissions): string[] {
  return [
    ...write ? [...toolchainCommands(commands), ...network ? WEB_COMMANDS : []] : [],
    ...allow.map((entry) => entry.trim()).filter((entry) => entry !== "" && !isClaudeRule(entry)),
  ];
}

/** `WebFetch(domain:deno.com)` or `mcp__docs`, as against a command prefix such as `docker compose`. */
export function isClaudeRule(entry: string): boolean {
  return /^(?:[A-Z][A-Za-z]*\(.*\)|Read|Edit|Write|Bash|Agent|WebFetch|WebSearch|mcp__\S+)$/s.test(entry);
}

/** Command prefixes. A program that is no known toolchain, such as `sh` or `docker`, gets its own line only. */
function toolchainCommands(scripts: string[]): string[] {
  const prefixes = scripts.flatMap((script) =>
    simpleCommands(script).flatMap(({ pos, end, name }) => {
      const program = name?.value ?? "";
      const toolchain = TOOLCHAINS.find(({ seenAs }) => seenAs.split(" ").includes(programName(program)));
      return [script.slice(pos, end), ...toolchain ? [program, ...toolchain.tools.split(" ")] : []];
    })
  );
  return [...new Set([...scripts, ...prefixes].map((prefix) => prefix.trim()))].filter((prefix) =>
    prefix !== ""
  );
}
