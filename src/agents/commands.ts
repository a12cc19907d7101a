// Which shell commands a developer may run, whatever the CLI: the checks, and the toolchain that they imply.
import { type Command, parse } from "unbash";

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

/** Command prefixes. A program that is no known toolchain, such as `sh` or `docker`, gets its own line only. */
export function toolchainCommands(scripts: string[]): string[] {
  const prefixes = scripts.flatMap((script) =>
    simpleCommands(parse(script)).flatMap(({ pos, end, name }) => {
      const program = name?.value ?? "";
      const toolchain = TOOLCHAINS.find(({ seenAs }) =>
        seenAs.split(" ").includes(program.replace(/.*\//, ""))
      );
      return [script.slice(pos, end), ...toolchain ? [program, ...toolchain.tools.split(" ")] : []];
    })
  );
  return [...new Set([...scripts, ...prefixes].map((prefix) => prefix.trim()))].filter((prefix) =>
    prefix !== ""
  );
}

function simpleCommands(node: unknown): Command[] {
  if (typeof node !== "object" || node === null) return [];
  if ("type" in node && node.type === "Command") return [node as Command];
  return Object.values(node).flatMap(simpleCommands);
}
