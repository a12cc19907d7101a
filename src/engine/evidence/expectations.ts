// Runs the base's checks on the new code, with the base's tests and tool settings. What fails there is a changed
// expectation, and so is a test that is gone. Each needs the plan's `test_changes`, or a reviewer's ruling.
import { asFinding } from "../../core/disputes.ts";
import type { CheckResult, Dispute } from "../../core/events.ts";
import { checksOf, plannedTasks } from "../../core/facts.ts";
import { covers } from "../../core/footprint.ts";
import { isTestFile } from "../../core/test_files.ts";
import { oneLine, plural } from "../../core/text.ts";
import type { TestResult } from "../../exec/test_runners/test_runner.ts";
import { asTheBaseJudged } from "./base_settings.ts";
import { reportsOf } from "./baseline.ts";
import type { Evidence, Objection, Trial } from "./evidence.ts";
import { type ChangedTest, goneTests } from "./gone_tests.ts";
import { runChecks } from "./run_checks.ts";
import { hasFailed, idOf } from "./run_tests.ts";

export const expectations: Evidence = { source: "expectations", isFinal: true, gather };

const MOST_DISPUTES = 40;

async function gather(trial: Trial): Promise<Objection[]> {
  const { feature, facts, room, own, checked } = trial;
  const { base, baseline, solo, stillRed } = facts.progress;
  const before = await reportsOf(feature, baseline?.results);
  // A check that only the feature makes pass says nothing of what the base expected.
  const checks = checksOf(facts).filter(({ name, validator }) =>
    !validator &&
    (!baseline ||
      baseline.results.some((result) => result.name === name && (result.passed || result.tests?.ran)))
  );
  const { tree, touched } = await asTheBaseJudged(
    feature.snapshots,
    base.tree,
    own,
    checks.map(({ command }) => command),
  );
  const run = touched.length > 0 && checks.length > 0
    ? await runChecks(room, { changeset: tree, checks, log: "expectations", red: stillRed })
    : undefined;

  const changed = [
    ...(run?.results ?? []).filter(({ passed }) => !passed).flatMap((result) =>
      failuresIn(result, run?.reports.get(result.name), before.get(result.name), touched)
    ),
    ...await goneTests(feature.snapshots, { base: base.tree, own }, {
      before: run?.reports ?? before,
      after: trial.reports,
      wasRun: run !== undefined,
    }),
  ];
  const allowed = plannedTasks(facts).flatMap(({ testChanges }) => testChanges);
  const disputes = folded(changed).map((each): Dispute => ({
    kind: "expectation",
    ...each,
    planned: each.files.some((file) => covers(allowed, file)) ||
      touched.length > 0 && touched.every((file) => covers(allowed, file)) ||
      undefined,
  }));
  checked.disputes = [...checked.disputes ?? [], ...disputes];
  const hasReviewer = !solo && facts.config.gates.commit_requires_integration_review;
  return hasReviewer ? [] : checked.disputes.filter(({ planned }) => !planned).map(asFinding);
}

/** Past a number that a reviewer can read, the tests of one file need one ruling. */
function folded(changed: ChangedTest[]): ChangedTest[] {
  const rest = Map.groupBy(changed.slice(MOST_DISPUTES), ({ files }) => files.join());
  return [
    ...changed.slice(0, MOST_DISPUTES),
    ...rest.values().map((tests) => {
      const files = tests[0]?.files ?? [];
      const outcome = `has ${plural(tests.length, "more test")} from the base that failed or no longer ran`;
      return { test: files[0] ?? "the suite", files, outcome };
    }),
  ];
}

function failuresIn(
  { name, outcome }: CheckResult,
  tests: TestResult[] = [],
  before: TestResult[] = [],
  touched: string[],
): ChangedTest[] {
  const wereFailing = new Set(before.filter(hasFailed).map(idOf));
  const failed = tests.filter((test) => hasFailed(test) && !wereFailing.has(idOf(test)));
  if (failed.length === 0) {
    return [{
      test: name,
      files: touched,
      outcome: `${outcome} with the base's ${oneLine(touched.join(", "), 200)}`,
    }];
  }
  return failed.map(({ name, file, message }) => ({
    test: name,
    files: [...new Set([...file ? [file] : [], ...touched.filter((path) => !file || !isTestFile(path))])],
    outcome: `fails as it stood on the base${message ? `: ${oneLine(message, 300)}` : ""}`,
  }));
}
