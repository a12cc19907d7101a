// Runs the approved checks on the files of a workspace. Their exit codes are the only word on whether it works.
import { join } from "node:path";
import { type CommandOptions, runCommand } from "../checks/run_command.ts";
import type { CheckResult, EventOf } from "../core/events.ts";
import { type Check, checksOf, type Facts } from "../core/facts.ts";
import { oneLine } from "../core/text.ts";
import { RULES_FILE } from "../rules/has_rules.ts";
import { remove, writeAtomic } from "../system/files.ts";
import { processRegistry } from "./project.ts";
import type { Tenant, Workspace } from "./workspace.ts";

export type Run = Pick<EventOf<"checked">, "results" | "byproducts">;

export interface RunOptions {
  /** The tree that the workspace holds. */
  changeset: string;
  /** The task whose own checks apply. */
  task?: string;
  /** The name of the live log. */
  log: string;
  signal: AbortSignal;
}

export async function runChecks(
  tenant: Tenant,
  workspace: Workspace,
  { changeset, task, log, signal }: RunOptions,
): Promise<Run> {
  const broken = await workspace.setUp(signal);
  if (broken) return { results: [broken], byproducts: [] };
  const facts = tenant.facts();
  const results = facts.config.rules && changeset !== facts.progress.base.tree
    ? [await checkRules(tenant, facts, workspace)]
    : [];
  for (const check of checksOf(facts, task)) {
    results.push(await runCheck(tenant, check, { cwd: workspace.dir, log, signal }));
  }

  const byproducts = await workspace.newcomers();
  const changed = await tenant.snapshots.changes(changeset, await workspace.snapshot(byproducts));
  if (changed.length > 0) {
    const files = oneLine(changed.map(({ path }) => path).join(", "), 300);
    const outcome = `is void, since these changed while the checks ran: ${files}`;
    results.push({
      name: "unchanged",
      command: "the files that were checked",
      passed: false,
      outcome,
      seconds: 0,
      output: "",
    });
  }
  return { results, byproducts };
}

/** Runs one check or set-up step. Throws if the signal ended it, since that is no result. */
export async function runCheck(
  tenant: Tenant,
  { name, command, timeout }: Omit<Check, "command"> & { command: string | string[] },
  { cwd, log, signal }: { cwd: string; log: string; signal: AbortSignal },
): Promise<CheckResult> {
  const { ending, exitCode, seconds, output } = await runCommand({
    ...checkOptions(tenant, log),
    command,
    cwd,
    timeout,
    signal,
  });
  signal.throwIfAborted();
  const passed = ending === "exited" && exitCode === 0;
  const outcome = passed
    ? "passed"
    : ending === "timeout"
    ? `timed out after ${timeout} s`
    : `exited ${exitCode}`;
  const shown = [command].flat().join(" ");
  return {
    name,
    command: shown,
    passed,
    outcome,
    seconds: Number(seconds.toFixed(2)),
    output: passed ? "" : output,
  };
}

export function checkOptions(
  tenant: Tenant,
  log: string,
): Pick<CommandOptions, "env" | "processRegistry" | "logFile"> {
  return {
    env: {
      // Test runners then neither watch for changes nor write missing snapshots.
      CI: Deno.env.get("CI") ?? "true",
      // Python trusts its bytecode by size and second, and trees follow each other faster than that.
      PYTHONDONTWRITEBYTECODE: "1",
    },
    processRegistry: processRegistry(tenant.project),
    logFile: tenant.liveLog(log),
  };
}

/** The facts of a closed feature, for running the checks that it was approved with on another commit. */
export function asApproved(facts: Facts, base: { commit: string; tree: string }): Facts {
  const { config, progress } = facts;
  const checks = progress.approval &&
    Object.fromEntries(progress.approval.checks.map(({ name, ...check }) => [name, check]));
  const workspace = {
    ...config.workspace,
    setup: progress.approval ? progress.approval.setup ?? "" : config.workspace.setup,
  };
  return {
    ...facts,
    config: { ...config, checks: checks ?? config.checks, workspace },
    progress: { ...progress, base: { ...progress.base, ...base } },
  };
}

/** The rules are the user's, as approved, and never the copy in an agent's workspace. */
async function checkRules(
  { project: { repository } }: Tenant,
  { config, progress }: Facts,
  { dir }: Workspace,
): Promise<CheckResult> {
  const { checkRules, renderCheck } = await import("../rules/check.ts");
  const start = performance.now();
  const rulesFile = join(repository.stateDir, "scratch", `${crypto.randomUUID()}.toml`);
  writeAtomic(rulesFile, config.rules ?? "");
  try {
    const result = await checkRules(repository, { dir, against: progress.base.commit, rulesFile });
    const passed = result.violations.length === 0;
    const seconds = Math.round((performance.now() - start) / 10) / 100;
    const outcome = passed ? "passed" : "found new violations";
    return {
      name: "rules",
      command: RULES_FILE,
      passed,
      outcome,
      seconds,
      output: passed ? "" : renderCheck(result),
    };
  } catch (error) {
    if (error instanceof Error) error.message = error.message.replaceAll(rulesFile, RULES_FILE);
    throw error;
  } finally {
    remove(rulesFile);
  }
}
