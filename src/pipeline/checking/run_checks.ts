// Runs the approved checks on the files of a workspace. Their exit codes are the only word on whether it works.
import { join } from "node:path";
import { type CommandOptions, runCommand } from "../../checks/run_command.ts";
import type { CheckResult, EventOf } from "../../core/events.ts";
import { type Check, checksOf, type Facts } from "../../core/facts.ts";
import { oneLine } from "../../core/text.ts";
import { RULES_FILE } from "../../rules/has_rules.ts";
import { remove, writeAtomic } from "../../system/files.ts";
import { createRunner } from "../../exec/runner.ts";
import { ScriptCopy, serviceOf } from "../scripts.ts";
import type { Tenant, Workspace } from "../workspaces/workspace.ts";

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
  const { tree: base } = facts.progress.base;
  const results = facts.config.rules && changeset !== base
    ? [await checkRules(tenant, facts, workspace)]
    : [];
  using copy = new ScriptCopy(tenant.project, facts.config.validators);
  const [patch, service] = [join(copy.dir, ".change.patch"), serviceOf(tenant.home, facts)];
  await tenant.snapshots.savePatch(base, changeset, patch);
  const options = {
    cwd: workspace.dir,
    log,
    signal,
    env: { HARNESS_WORKFILE: patch, HARNESS_SERVICE: service },
  };
  // A validator judges a change, and on the base there is none.
  for (const check of checksOf(facts, task).filter(({ validator }) => !validator || changeset !== base)) {
    const command = check.validator ? [...copy.command(check.command), patch, service] : check.command;
    const result = await runCheck(tenant, { ...check, command }, options);
    results.push({ ...result, command: check.command, output: result.output.replaceAll(`${copy.dir}/`, "") });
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
  { name, command, timeout, base_url }: Omit<Check, "command"> & { command: string | string[] },
  { log, env, ...options }: Pick<CommandOptions, "cwd" | "signal" | "env" | "stdin"> & { log: string },
): Promise<CheckResult> {
  const { ending, exitCode, seconds, output } = await runCommand({
    ...checkOptions(tenant, log, { base_url, env }),
    ...options,
    command,
    timeout,
  });
  options.signal.throwIfAborted();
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
  { base_url, env }: Pick<Check, "base_url"> & Pick<CommandOptions, "env"> = {},
): Pick<CommandOptions, "env" | "runner" | "policy" | "logFile"> {
  return {
    env: {
      // Test runners then neither watch for changes nor write missing snapshots.
      CI: Deno.env.get("CI") ?? "true",
      // Python trusts its bytecode by size and second, and trees follow each other faster than that.
      PYTHONDONTWRITEBYTECODE: "1",
      ...base_url && { TEST_BASE_URL: base_url },
      ...env,
    },
    runner: createRunner(tenant.project),
    policy: { kind: "user" },
    logFile: tenant.liveLog(log),
  };
}

/** The facts of a closed feature, for running the checks that it was approved with on another commit. */
export function asApproved(facts: Facts, base: { commit: string; tree: string }): Facts {
  const { config, progress } = facts;
  const checks = progress.approval &&
    Object.fromEntries(
      progress.approval.checks.filter(({ validator }) => !validator).map((
        { name, ...check },
      ) => [name, check]),
    );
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
  const { checkRules, renderCheck } = await import("../../rules/check.ts");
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
