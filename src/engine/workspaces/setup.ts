// Gives a clone what a checkout lacks: `workspace.copy`, submodules, a Python environment and the set-up's output.
import { join } from "node:path";
import { sha256 } from "../../core/documents/signature.ts";
import type { CheckResult } from "../../core/events.ts";
import { commandsOf, setupOf } from "../../core/facts.ts";
import { normalizeEntry } from "../../core/footprint.ts";
import { PIP_FALLBACK, workspaceEnvironment } from "../../exec/environment.ts";
import { holdsCopyOfProject, layerPython, needsLayer, pythonInputs } from "../../exec/python.ts";
import { copiesOf } from "../../exec/workspaces/copies.ts";
import type { SetupCache } from "../../exec/workspaces/setup_cache.ts";
import { hasNothingToInstall, watchReads } from "../../exec/workspaces/setup_inputs.ts";
import { submoduleCommands } from "../../exec/workspaces/submodules.ts";
import { type SuppliedFiles, type Supply, walk } from "../../exec/workspaces/supplied_files.ts";
import { exists } from "../../exec/system/files.ts";
import { type CheckOptions, failedStep, resultOf, runProjectCommand } from "./run_check.ts";
import type { Owner } from "./workspace.ts";

/** A clone whose tracked files are those of `tree`. */
export interface Target {
  owner: Owner;
  dir: string;
  tree: string;
  signal: AbortSignal;
  /** Runs the set-up even if its output is at hand. */
  afresh?: boolean;
  supplied: SuppliedFiles;
  cache: SetupCache;
  /** Replaces all that is not tracked. A developer keeps their build output, unless it has to be `clean`. */
  lay(supply: Supply, clean?: boolean): Promise<void>;
  /** Undoes any change to the tracked files, and lists the outermost others. */
  putBack(): Promise<string[]>;
}

/** What the set-up keeps in the git folder. */
const IN_GIT_FOLDER = [".git/modules", ".git/python"];

/** Returns the step that failed, if one did. */
export async function setUp(target: Target): Promise<CheckResult | undefined> {
  const { owner, owner: { home, project: { config } }, dir, cache } = target;
  const paths = config.workspace.copy.map((entry) => normalizeEntry(entry)?.replace(/\/$/, "") ?? ".");
  const missing = config.workspace.copy.find((_, n) =>
    paths[n] === "." || !exists(join(home, paths[n] ?? ""))
  );
  if (missing) {
    await target.lay(new Map());
    return failedStep("setup", "workspace.copy", `failed: there is no "${missing}" inside ${home}`);
  }
  const copies = copiesOf(home, paths, dir);
  const facts = owner.facts();
  const command = setupOf(facts)?.command;
  const python = {
    checkout: home,
    workspace: dir,
    setup: command && hasNothingToInstall(dir, command) ? undefined : command,
    commands: commandsOf(facts),
    copy: paths,
  };
  const isPython = needsLayer(python);
  const hasSubmodules = exists(join(dir, ".gitmodules"));
  if (!python.setup && !isPython && !hasSubmodules) return void await target.lay(copies);

  const files = await owner.snapshots.listing(target.tree);
  const key = sha256(
    JSON.stringify([python.setup, isPython && [pythonInputs(home), python.commands], [...copies]]),
  );
  const borrowedKey = `${key} with the user's packages`;
  const find = (): Supply | undefined =>
    target.afresh ? undefined : cache.find(key, files) ?? cache.find(borrowedKey, files);
  using _turn = find() ? undefined : await cache.turn();
  const known = find();
  // All that is untracked after the set-up is kept as its output, and reaches the checks.
  await target.lay(new Map([...copies, ...known ?? []]), !known);
  if (known) return undefined;

  const reads = watchReads(dir, files, python.setup ?? "");
  const last = await install(target, hasSubmodules, python);
  const isBorrowed = last?.passed && last.output.includes(PIP_FALLBACK);
  const { tree: base } = facts.progress.base;
  // If pip could install the base, it is the change that cannot be installed.
  const isAtFault = isBorrowed && target.tree !== base &&
    cache.find(key, await owner.snapshots.listing(base));
  const broken = isAtFault ? { ...last, passed: false, outcome: "failed" } : last?.passed ? undefined : last;
  // An install of the project itself that is not editable holds its code.
  const inputs = isPython && holdsCopyOfProject(dir) ? [".", ...files.map(({ path }) => path)] : reads();
  // An install step may rewrite a lockfile, which is nobody's work.
  const untracked = await target.putBack();
  const made: [string, Deno.FileInfo][] = [];
  walk(dir, broken ? [] : [...IN_GIT_FOLDER, ...untracked], (path, info) => {
    if (!target.supplied.isIntact(path, info)) made.push([path, info]);
    return true;
  });
  const output = broken ? [] : cache.save(isBorrowed ? borrowedKey : key, inputs, files, made);
  target.supplied.adopt(new Map(output));
  await target.lay(new Map([...copies, ...output]));
  return broken;
}

/** Returns the last step that ran, with its output. */
async function install(
  { owner, dir, signal }: Target,
  hasSubmodules: boolean,
  python: Omit<Parameters<typeof layerPython>[0], "run">,
): Promise<CheckResult | undefined> {
  const timeout = owner.project.config.workspace.setup_timeout;
  const run = async (
    command: string | string[],
    more: Pick<CheckOptions, "env" | "stdin"> = {},
  ): Promise<CheckResult> => {
    const step = { name: "setup", command, timeout };
    const policy = { kind: "setup", workspace: dir } as const;
    const ran = await runProjectCommand(owner, step, { cwd: dir, policy, log: "setup", signal, ...more });
    return { ...resultOf(step, ran), output: ran.output };
  };
  for (const command of hasSubmodules ? await submoduleCommands(owner.project.repository.root) : []) {
    const result = await run(command);
    if (!result.passed) return result;
  }
  await layerPython({ ...python, run: async (command, stdin) => (await run(command, { stdin })).passed });
  return python.setup ? await run(python.setup, { env: workspaceEnvironment(python) }) : undefined;
}
