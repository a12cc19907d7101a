// How many tests a runner says that it ran. Most runners exit with 0 when they ran none.
import { normalizeText, printable } from "../core/text.ts";

export interface TestCount {
  /** Passed and failed. Skipped tests are not counted. */
  ran: number;
  failed: number;
}

/** The pattern of a runner's summary, and what one says; undefined if tests may have run uncounted. */
type Summary = [RegExp, (summary: string, output: string) => TestCount | undefined];

const NONE: TestCount = { ran: 0, failed: 0 };

const SUMMARIES: Record<string, Summary> = {
  node: [/^[#ℹ] tests \d+\n(?:[#ℹ] (?:suites|pass|fail|cancelled) +\d+\n)+/gm, nodeCount],
  mocha: [/^ +\d+ passing \(.*\)\n(?: +\d+ (?:pending|failing)\n)*/gm, tally("passing", "failing")],
  jest: [/^Tests: +.*\d+ total$/gm, tally("passed", "failed")],
  vitest: [/^ +Tests {2}(?:no tests|\d.*\(\d+\))$/gm, tally("passed", "failed")],
  deno: [/^(?:ok|FAILED) \| \d+ passed.*/gm, tally("passed", "failed")],
  bun: [/^ +\d+ pass\n(?: +\d+ \w+\n)* +\d+ fail$/gm, tally("pass", "fail")],
  pytest: [
    /^(?:=+ )?(?:no tests ran|\d+ (?:passed|failed|skipped|deselected|xfailed|xpassed|warnings?|errors?)(?:, \d+ [a-z ]+)*) in [\d.]+s.*/gm,
    tally("x?passed", "failed|errors?"),
  ],
  unittest: [/^Ran \d+ tests? in [\d.]+s\n+(?:OK|FAILED|NO TESTS RAN).*/gm, (summary) => {
    const skipped = sum(summary, /(?:skipped|expected failures)=(\d+)/g);
    return counted(sum(summary, /Ran (\d+)/g) - skipped, sum(summary, /(?:\(|, )(?:failures|errors)=(\d+)/g));
  }],
  go: [
    /^--- (?:PASS|FAIL|SKIP): /gm,
    (line) => counted(Number(!line.includes("SKIP")), Number(line.includes("FAIL"))),
  ],
  // Without -v, a package that passed names no tests, and looks the same if all were skipped.
  goPackage: [
    /^ok +\t\S+\t.*/gm,
    (line, output) => line.includes("[no tests") || /^=== RUN/m.test(output) ? NONE : undefined,
  ],
  cargo: [/^test result: \w+\. \d+ passed.*/gm, tally("passed", "failed")],
  // Only the totals: the line for each class goes on to give its time.
  maven: [
    /^(?:\[\w+\] )?Tests run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+(?:, Flakes: \d+)?$/gm,
    (line) => {
      const ran = sum(line, /run: (\d+)/g) - sum(line, /Skipped: (\d+)/g);
      return counted(ran, sum(line, /(?:Failures|Errors): (\d+)/g));
    },
  ],
  mavenWithoutTests: [
    /^\[INFO\] --- (?:maven-)?surefire\S*:test .*\n(?:\[INFO\] (?:Using .*)?\n|\[WARNING\] .*\n)*\[INFO\] -{20}/gm,
    () => NONE,
  ],
  gradle: [/^\d+ tests? completed, \d+ failed.*/gm, (line) => {
    return counted(sum(line, /^(\d+)/g) - sum(line, /(\d+) skipped/g), sum(line, /(\d+) failed/g));
  }],
  // Gradle gives no count unless a test fails.
  gradleTask: [/^> Task \S*:test(?: UP-TO-DATE| FROM-CACHE)?$/gm, () => undefined],
};

const NO_TESTS = [
  /^(?:Error: )?No test(?:s| files) found\b/m,
  /^error: (?:No test modules found|regex ".*" matched 0 tests)/m,
  /^\? +\t\S+\t\[no test files\]$/m,
  /^\[INFO\] (?:No tests to run|Tests are skipped)\.$/m,
  /^> (?:Task \S*:test (?:NO-SOURCE|SKIPPED)$|No tests found for given includes)/m,
];

/** The sum of every summary in the output, or undefined if it does not tell whether a test ran. */
export function testsRan(output: string): TestCount | undefined {
  const text = `${printable(normalizeText(output))}\n`;
  const counts = Object.values(SUMMARIES).flatMap(([pattern, read]) =>
    [...text.matchAll(pattern)].map(([summary]) => read(summary, text))
  );
  if (NO_TESTS.some((pattern) => pattern.test(text))) counts.push(NONE);
  const total = counts.reduce<TestCount>(
    (sum, count = NONE) => ({ ran: sum.ran + count.ran, failed: sum.failed + count.failed }),
    NONE,
  );
  return total.ran === 0 && (counts.length === 0 || counts.includes(undefined)) ? undefined : total;
}

/** Also reads tape, whose summary has the same shape and counts assertions. */
function nodeCount(summary: string, output: string): TestCount | undefined {
  const [passed, failed] = [sum(summary, /pass +(\d+)/g), sum(summary, /(?:fail|cancelled) +(\d+)/g)];
  // A file in which no test ran passes as one test: it is a plain script, or a filter left it empty.
  const files = output.match(/^(?:ok \d+ -|✔) (?:\/.*|\S+)\.[cm]?[jt]s(?: \([\d.]+ms\))?$/gm)?.length ?? 0;
  if (failed > 0 || passed === 0 || passed > files) return { ran: passed + failed, failed };
  return /^1\.\.0$/m.test(output) ? NONE : undefined;
}

/** Reads a summary in which each number comes before its word. */
function tally(passed: string, failed: string): (summary: string) => TestCount {
  const [ran, failures] = [
    new RegExp(`(\\d+) (?:${passed}|${failed})\\b`, "g"),
    new RegExp(`(\\d+) (?:${failed})\\b`, "g"),
  ];
  return (summary) => counted(sum(summary, ran), sum(summary, failures));
}

/** Some runners count a failure for each subtest, which can be more than the tests. */
function counted(ran: number, failed: number): TestCount {
  return { ran: Math.max(ran, failed), failed };
}

function sum(text: string, pattern: RegExp): number {
  return [...text.matchAll(pattern)].reduce((total, match) => total + Number(match[1]), 0);
}
