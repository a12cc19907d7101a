// Runs the approved checks on a clean checkout of one tree. Their exit codes are the only word on whether it works.
import { join } from "node:path";
import type { CheckResult, EventOf } from "../../core/events.ts";
import type { Check, Facts } from "../../core/facts.ts";
import { oneLine, plural } from "../../core/text.ts";
import { scratchFolder } from "../../exec/git/scratch.ts";
import { writeAtomic } from "../../exec/system/files.ts";
import type { TestResult } from "../../exec/test_runners/test_runner.ts";
import { RULES_FILE } from "../../tools/project/has_rules.ts";
import { ScriptCopy, serviceOf } from "../feature/scripts.ts";
import type { Clone } from "../workspaces/clone.ts";
import { forgetPassedBases } from "../workspaces/passed_bases.ts";
import { failedStep, resultOf, runCheck } from "../workspaces/run_check.ts";
import { besideOthers, withoutOthers } from "../workspaces/turns.ts";
import type { Owner } from "../workspaces/workspace.ts";
import { hasFailed, idOf, runTests, type TestRun } from "./run_tests.ts";

export interface Run extends Pick<EventOf<"checked">, "results" | "byproducts"> {
  /** By check, the results of those whose runners gave a report. */
  reports: Map<string, TestResult[]>;
}

export interface RunOptions {
  changeset: string;
  checks: Check[];
  /** The name of the live log. */
  log: string;
  /** The checks that are known to fail, and so get no second run. */
  red?: string[];
}

const NO_TESTS = /\bno test|\b0 tests\b/i;
const MOST_FAILING = 1000;
const PORT_IS_TAKEN = /EADDRINUSE|address already in use|port is already allocated/i;

export async function runChecks(room: Clone, options: RunOptions): Promise<Run> {
  const { project } = room.owner;
  const first = await inTurn(besideOthers(project, "checks"), () => runOnce(room, options));
  const failed = first.results.filter(({ name, passed, tests }) =>
    !passed && tests?.ran !== 0 && options.checks.some((check) => check.name === name) &&
    !options.red?.includes(name)
  );
  if (failed.length === 0) return first;
  forgetPassedBases(project);

  // From a clean checkout again, or it could pass on what its first run left. So the earlier checks run too.
  const last = options.checks.findIndex(({ name }) => name === failed.at(-1)?.name);
  using _developers = failed.some(({ output }) => PORT_IS_TAKEN.test(output))
    ? await withoutOthers(project, "developers")
    : undefined;
  const checks = options.checks.slice(0, last + 1);
  const second = await inTurn(withoutOthers(project, "checks"), () => runOnce(room, { ...options, checks }));
  const results = new Map(first.results.map((result) => [result.name, result]));
  for (const result of second.results) {
    const before = results.get(result.name);
    const isFlaky = before !== undefined && before.passed !== result.passed;
    results.set(result.name, isFlaky ? asFlaky(result.passed ? result : before) : result);
  }
  return {
    results: [...results.values()],
    byproducts: [...new Set([...first.byproducts, ...second.byproducts])],
    reports: new Map([
      ...first.reports,
      ...[...second.reports].filter(([name]) =>
        !first.results.some((result) => result.name === name && result.passed)
      ),
    ]),
  };
}

function asFlaky(pass: CheckResult): CheckResult {
  return { ...pass, flaky: true, outcome: "passed in one run of two, so it is flaky" };
}

async function inTurn<T>(turn: Promise<Disposable>, work: () => Promise<T>): Promise<T> {
  using _turn = await turn;
  return await work();
}

async function runOnce(room: Clone, { changeset, checks, log }: RunOptions): Promise<Run> {
  const { owner, dir, use: { signal } } = room;
  const reports: Run["reports"] = new Map();
  await room.show(changeset);
  if (room.broken) return { results: [room.broken], byproducts: [], reports };
  const facts = owner.facts();
  const { tree: base } = facts.progress.base;
  const results = facts.config.rules && changeset !== base ? [await checkRules(owner, facts, dir)] : [];

  using copy = new ScriptCopy(owner.project, facts.config.validators);
  const [patch, service] = [join(copy.dir, ".change.patch"), serviceOf(owner.home, facts)];
  await owner.snapshots.savePatch(base, changeset, patch);
  const [env, readable] = [{ HARNESS_WORKFILE: patch, HARNESS_SERVICE: service }, [copy.dir]];
  // A validator judges a change, and on the base there is none.
  for (const check of checks.filter(({ validator }) => validator && changeset !== base)) {
    const result = await runCheck(owner, {
      ...check,
      command: [...copy.command(check.command), patch, service],
    }, {
      cwd: dir,
      policy: { kind: "check", workspace: dir, readable },
      env: { ...room.env, ...env },
      log,
      signal,
    });
    results.push({ ...result, command: check.command, output: result.output.replaceAll(`${copy.dir}/`, "") });
  }
  for (const check of checks.filter(({ validator }) => !validator)) {
    // An old failure must not hide the steps behind it.
    const run = await runTests(room, check, { log, env, readable, keepGoing: facts.progress.base.red });
    results.push(judged(facts, check, run));
    if (run.tests) reports.set(check.name, run.tests);
  }

  const { tree, byproducts } = await room.aftermath();
  const changed = await owner.snapshots.changes(changeset, tree);
  if (changed.length > 0) {
    const files = oneLine(changed.map(({ path }) => path).join(", "), 300);
    const outcome = `is void, since these changed while the checks ran: ${files}`;
    results.push(failedStep("unchanged", "the files that were checked", outcome));
  }
  return { results, byproducts, reports };
}

/** A check that runs no test is no pass. On a base that is allowed to be red, only new failures count. */
function judged({ progress: { base, baseline } }: Facts, check: Check, run: TestRun): CheckResult {
  const result = resultOf(check, run);
  if (!run.tests) return result;
  const failing = run.tests.filter(hasFailed).map(idOf);
  const tests = {
    ran: run.tests.filter(({ status }) => status !== "skipped").length,
    failing: failing.slice(0, MOST_FAILING),
  };
  if (tests.ran === 0 && (result.passed || run.tests.length === 0 && NO_TESTS.test(run.output))) {
    return { ...result, tests, passed: false, outcome: "ran no test", output: run.output };
  }
  const old =
    base.red && baseline?.results.find(({ command }) => command === check.command)?.tests?.failing || [];
  if (run.failsByTestsAlone && failing.every((id) => old.includes(id))) {
    const outcome = `passed, but for ${plural(failing.length, "test")} that the base fails too`;
    return { ...result, tests, passed: true, outcome, output: "" };
  }
  return tests.ran > 0 ? { ...result, tests } : result;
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
  { project: { repository } }: Owner,
  { config, progress }: Facts,
  dir: string,
): Promise<CheckResult> {
  const { checkRules, renderCheck } = await import("../../tools/rules/check.ts");
  const start = performance.now();
  using scratch = scratchFolder(repository);
  const rulesFile = join(scratch.dir, "rules.toml");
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
  }
}
