// Checks that a run could start on this machine: git, the agents, the project's programs and the sandbox.
import { resolve } from "node:path";
import { playersOf } from "../../../agents/casting.ts";
import { createProvider } from "../../../agents/providers.ts";
import { CONFIG_FILE, loadConfig } from "../../project/config.ts";
import { queueFile } from "../../../store/queue_file.ts";
import type { Command } from "../../project/detect/toolchain.ts";
import type { Config } from "../../../core/config.ts";
import { HarnessError } from "../../../core/error.ts";
import { isOpenEntry } from "../../../core/queue.ts";
import { ROLES } from "../../../core/roles.ts";
import { oneLine } from "../../../core/text.ts";
import { assertHostsCanHold, confinementOf } from "../../../exec/runner.ts";
import { assertIdentity } from "../../../exec/git/commit.ts";
import { commandWords } from "../../../exec/shell/words.ts";
import { isExecutable, isPath } from "../../../exec/system/executable.ts";
import { exists } from "../../../exec/system/files.ts";
import { detectAt, withSource } from "../detected.ts";
import { agentVersion, gitVersion } from "../program_versions.ts";
import type { Site } from "../site.ts";
import { error, type Finding, info, warning } from "./finding.ts";

const BUILTINS = new Set(
  (". : [ alias break cd command continue echo eval exec exit export false printf pwd read return set shift " +
    "source test trap true type ulimit umask unset wait").split(" "),
);
/** After one of these, what is on PATH now says nothing. */
const FINDS_ITS_OWN = /\bPATH=|\bcommand -v\b|\bwhich\b|\(\)\s*\{|(?:^|[;&|(]\s*)(?:\.|source|eval)\s/m;
const ADDS_PROGRAMS =
  /\b(?:pip3?|pipx|go|cargo|gem|mise|asdf|tool) install\b|\buv sync\b|\bcorepack\b|\s(?:-g|--global)\b/;
/** An install step brings one of these only if it names it, or is a manager of toolchains. */
const TOOLCHAINS =
  /^(?:node|npm|pnpm|yarn|bun|deno|go|cargo|c?make|ctest|just|task|bundle|composer|dotnet|java|mvn|gradle)$/;
const BRINGS_TOOLCHAINS = /^(?:corepack|mise|asdf)$/;

export async function* checkGit({ root, mode, repository }: Site): AsyncIterable<Finding> {
  if (mode === "plugin") return;
  yield info("git", await gitVersion());
  if (!repository) yield warning("git_missing", `${root} is not a git checkout`, "Start one with: git init");
}

export async function checkIdentity({ root, mode, repository }: Site): Promise<Finding[]> {
  if (mode === "local" && repository) await assertIdentity(root);
  return [];
}

/** Only `loop` starts agent CLIs, so the default one is missed only once there is work for it. */
export async function* checkProviders(site: Site): AsyncIterable<Finding> {
  const config = configIfValid(site);
  if (!config) return;
  const parts = ROLES.flatMap((role) => playersOf(config, role).map(({ provider }) => ({ role, provider })));
  for (const [name, its] of Map.groupBy(parts, ({ provider }) => provider)) {
    let code = "provider_missing";
    try {
      const provider = createProvider(name, config.providers, site.root);
      provider.assertAvailable();
      code = "provider_outdated";
      const { said, fault } = await agentVersion(provider);
      yield fault
        ? error("provider_broken", `${name} does not start: ${oneLine(fault, 200)}`, "Install it again")
        : info("provider", `${name}: ${said || "found"}`);
      code = "provider_refused";
      for (const { role } of its) provider.assertAvailable(role, confinementOf(config).confined);
    } catch (cause) {
      if (!(cause instanceof HarnessError)) throw cause;
      const isNeeded = code === "provider_outdated" ||
        Object.values(config.roles).some((role) =>
          role && (role.provider === name || role.fallback?.provider === name)
        ) ||
        hasWork(site, config);
      yield (isNeeded ? warning : info)(code, cause.message, cause.hint);
    }
  }
}

export async function* checkCommands(site: Site): AsyncIterable<Finding> {
  const config = configIfValid(site);
  if (!config) return;
  const detected = await detectAt(site.root);
  const configured = (command: string): Command => ({ command, source: CONFIG_FILE });
  const checks = config.checks
    ? Object.entries(config.checks).map(([name, { command }]) => [name, configured(command)] as const)
    : Object.entries(detected.checks);
  const { setup: own } = config.workspace;
  const setup = own === undefined ? detected.setup : [own.trim()].filter(Boolean).map(configured);
  for (const [name, check] of checks) yield info("checks", `${name}: ${withSource(check)}`);
  for (const step of setup) yield info("setup", `Each workspace first runs: ${withSource(step)}`);
  if (checks.length === 0) {
    const hint = `Add "checks" to ${CONFIG_FILE}`;
    const message = "Found no check, and a feature cannot complete without one";
    yield (hasWork(site, config) ? warning : info)("checks_missing", message, hint);
  }
  for (const entry of config.workspace.copy.filter((it) => !exists(resolve(site.root, it)))) {
    const hint = `Make it, or take it out of workspace.copy in ${CONFIG_FILE}`;
    yield error("copy_missing", `Cannot find ${oneLine(entry)}, which each workspace is to get`, hint);
  }

  const users = [
    ...setup.map((it) => ["the set-up", it] as const),
    ...checks.map(([name, it]) => [`the check ${name}`, it] as const),
  ];
  const missed = new Set<string>();
  let earlier = "";
  for (const [user, { command, recipe = "" }] of users) {
    const missing = missingPrograms(`${command}\n${recipe}`, site.root, earlier);
    for (const program of missing.filter((it) => !missed.has(it))) {
      missed.add(program);
      const hint = `Install it, or name another command in ${CONFIG_FILE}`;
      yield error("program_missing", `Cannot find ${oneLine(program)}, which ${user} starts`, hint);
    }
    if (user === "the set-up") earlier += `${command}\n`;
  }
}

/** Leaves out any that `setup`, or an earlier part of the script, may bring. */
function missingPrograms(script: string, root: string, setup: string): string[] {
  if (FINDS_ITS_OWN.test(script)) return [];
  const usesJava = /\b(?:mvnw?|gradlew?)\b/.test(script) && !Deno.env.get("JAVA_HOME");
  const commands = [...usesJava ? [["java"]] : [], ...commandWords(script)];
  const programs = commands.flatMap(([program = ""], index) => {
    const before = [setup, ...commands.slice(0, index).map((words) => words.join(" "))].join("\n").trim();
    const isNamed = before.split(/[\s@='"]+/).some((word) =>
      word === program || BRINGS_TOOLCHAINS.test(word)
    );
    const mayCome = isPath(program)
      ? before !== ""
      : ADDS_PROGRAMS.test(before) && (isNamed || !TOOLCHAINS.test(program));
    if (mayCome || BUILTINS.has(program) || /[$`~*]/.test(program)) return [];
    return isExecutable(isPath(program) ? resolve(root, program) : program) ? [] : [program];
  });
  return [...new Set(programs)];
}

/** A queue that cannot be read is a finding of the store's. */
function hasWork({ repository }: Site, config: Config): boolean {
  try {
    return !!repository && queueFile({ repository, config }).read().features.some(isOpenEntry);
  } catch {
    return false;
  }
}

/** A run starts without a sandbox too, unless it is held to a list of hosts. */
export function* checkSandbox(site: Site): Iterable<Finding> {
  const config = configIfValid(site);
  if (!site.repository || !config) return;
  assertHostsCanHold(config);
  const state = confinementOf(config);
  yield state.confined
    ? info("sandbox", "Agents, the set-up and checks are confined")
    : info("sandbox_missing", `Agents, the set-up and checks run unconfined: ${state.reason}`, state.remedy);
}

/** `checkConfig` reports a config that is not. A plugin has none. */
function configIfValid({ root, mode }: Site): Config | undefined {
  try {
    return mode === "local" ? loadConfig(root) : undefined;
  } catch {
    return undefined;
  }
}
