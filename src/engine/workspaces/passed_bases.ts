// Remembers that the checks passed on a base, so that the features which start from it try it once.
// Only a base's result is kept: what is committed or landed is always checked afresh.
import { delimiter, join } from "node:path";
import { sha256 } from "../../core/documents/signature.ts";
import type { CheckResult } from "../../core/events.ts";
import { type Check, setupOf } from "../../core/facts.ts";
import { normalizeEntry } from "../../core/footprint.ts";
import { pythonInputs } from "../../exec/python.ts";
import { findExecutable } from "../../exec/system/executable.ts";
import { exists, readText, remove, stampOf, writeAtomic } from "../../exec/system/files.ts";
import { awaitLock } from "../../exec/system/lock.ts";
import { VERSION } from "../../exec/system/self.ts";
import type { TestResult } from "../../exec/test_runners/test_runner.ts";
import { copiesOf } from "../../exec/workspaces/copies.ts";
import { type Project, runnerOf } from "../feature/project.ts";
import { serviceOf } from "../feature/scripts.ts";
import type { Owner } from "./workspace.ts";

interface Run {
  results: CheckResult[];
  byproducts: string[];
  reports: Map<string, TestResult[]>;
}

interface Kept extends Omit<Run, "reports"> {
  key: string;
  at: number;
  feature: string;
  reports: [string, TestResult[]][];
}

/** A night. The date, the network and sibling folders are inputs that no key can name. */
const FRESH_MS = 8 * 3600_000;
const MOST_KEPT = 4;
/** A shell sets these anew for each command. */
const INCIDENTAL = ["_", "OLDPWD", "PWD", "SHLVL"];

/** Calls `run`, unless these checks have lately passed on the owner's base, with all else the same. */
export async function onceForBase(owner: Owner, checks: Check[], run: () => Promise<Run>): Promise<Run> {
  // A server is up or down whatever the files are.
  if (checks.some(({ base_url }) => base_url)) return await run();
  const { project } = owner;
  const key = await keyOf(owner, checks);
  // Features that start together wait for the first. A few locks serve for all keys.
  using _turn = await awaitLock(`${pathOf(project)}.${key[0]}.lock`);
  const known = readKept(project).find((kept) => kept.key === key);
  if (known) {
    const outcome = `passed when this base was tried for ${known.feature}`;
    return {
      results: known.results.map((result) => ({ ...result, outcome, seconds: 0 })),
      byproducts: known.byproducts,
      reports: new Map(known.reports),
    };
  }
  const fresh = await run();
  const isClean = fresh.results.every(({ passed, flaky, tests }) =>
    passed && !flaky && !tests?.failing.length
  );
  if (isClean && key === await keyOf(owner, checks)) {
    const kept = { ...fresh, reports: [...fresh.reports], key, at: Date.now(), feature: owner.facts().id };
    writeAtomic(pathOf(project), JSON.stringify([kept, ...readKept(project)].slice(0, MOST_KEPT)));
  }
  return fresh;
}

/** After a check has failed on any tree. The cause may lie outside the files, and then the base fails too. */
export function forgetPassedBases(project: Project): void {
  remove(pathOf(project));
}

async function keyOf(owner: Owner, checks: Check[]): Promise<string> {
  const { project, home } = owner;
  const facts = owner.facts();
  const { workspace, sandbox, validators, rules } = facts.config;
  // A check may read the history too.
  const { commit, tree } = facts.progress.base;
  const setup = setupOf(facts);
  const copied = workspace.copy.flatMap((entry) => normalizeEntry(entry)?.replace(/\/$/, "") || [])
    .filter((path) => exists(join(home, path)));
  return sha256(JSON.stringify([
    [VERSION, home, serviceOf(home, facts), commit, tree, checks, validators, rules],
    [setup, workspace, [...copiesOf(home, copied, home)], pythonInputs(home)],
    [sandbox, await runnerOf(project).confinement()],
    Object.entries(Deno.env.toObject()).filter(([name]) => !INCIDENTAL.includes(name)).sort(),
    programStamps([...checks, ...setup ? [setup] : []], home),
  ]));
}

/** Changes when a program is installed on PATH, or one that a command names is replaced. */
function programStamps(commands: { command: string }[], cwd: string): string[] {
  const words = new Set(commands.flatMap(({ command }) => command.match(/[\w./+-]+/g) ?? []));
  const programs = [...words].flatMap((word) => findExecutable(word, cwd) ?? []);
  return [...Deno.env.get("PATH")?.split(delimiter) ?? [], ...programs].map(stampOf);
}

function readKept(project: Project): Kept[] {
  try {
    const kept: Kept[] = JSON.parse(readText(pathOf(project)) ?? "[]");
    return kept.filter(({ at }) => Math.abs(Date.now() - at) < FRESH_MS);
  } catch {
    // It is only a cache, so a damaged one starts afresh.
    return [];
  }
}

function pathOf({ repository }: Project): string {
  return join(repository.stateDir, "cache/passed_bases.json");
}
