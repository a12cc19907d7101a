// node:test. Its JUnit and TAP reports do not give a test's file, so it gets a reporter of ours.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { shellWord } from "../../core/text.ts";
import {
  covered,
  hasOption,
  JAVASCRIPT,
  pathWord,
  splitSelectors,
  texts,
  valuesOf,
  withFilter,
  writtenFor,
} from "./arguments.ts";
import { readResults } from "./reports.ts";
import type { TestRunner } from "./test_runner.ts";

const LOADERS = "-r --require --import --loader --experimental-loader";
const VALUED = `${LOADERS} -C --conditions --env-file --tsconfig --disable-warning --test-reporter ` +
  "--test-reporter-destination --test-name-pattern --test-skip-pattern --test-shard --test-isolation " +
  "--test-global-setup --test-coverage-include --test-coverage-exclude";

// A file is itself reported as a test if it holds none, or if its process fails.
const REPORTER = String.raw`import { resolve } from "node:path";
export default async function* (events) {
  const results = [], names = [], errors = {};
  for await (const { type, data } of events) {
    if (type === "test:stderr" && /^\w*Error\b/.test(data.message)) errors[resolve(data.file)] ??= data.message;
    if (type === "test:start") names[data.nesting] = data.name;
    if (type !== "test:pass" && type !== "test:fail") continue;
    const { file, nesting, details: { error, type: kind } } = data;
    const name = [...names.slice(0, nesting), data.name].join(" > ");
    if (resolve(name) === file) {
      if (error) results.push({ name: file, file, status: "broken", message: errors[file] ?? error.message });
    } else if (kind !== "suite") {
      const isSkipped = [data.skip, data.todo].some((reason) => reason || reason === "");
      results.push({ name, file, status: isSkipped ? "skipped" : error ? "failed" : "passed", message: error?.message });
    } else if (error && error.failureType !== "subtestsFailed") {
      results.push({ name, file, status: "broken", message: error.message });
    }
  }
  yield JSON.stringify(results);
}
`;

export const node: TestRunner = {
  program: /^(?:node|tsx) /,
  runsTests: (args) => args.includes("--test"),
  files: JAVASCRIPT,
  plan({ program, args, cwd, tree, scratch, select }) {
    const [reporter, report] = [scratch("reporter.mjs"), scratch("report")];
    Deno.writeTextFileSync(reporter, REPORTER);
    // Reporters and destinations are paired in order, and a lone reporter may have none.
    const reporting = [
      `--test-reporter=${pathToFileURL(reporter)}`,
      `--test-reporter-destination=${report}`,
      ...hasOption(args, "--test-reporter") ? [] : ["--test-reporter=spec"],
      ...valuesOf(args, "--test-reporter-destination").length > 0
        ? []
        : ["--test-reporter-destination=stdout"],
    ];
    const head = [...texts(program), ...reporting.map(shellWord)];
    const read = () => readResults(report);
    if (!select) return { words: [...head, ...texts(args)], read };

    const { selectors, options } = splitSelectors(args, VALUED);
    const runsCompiled = selectors.length === 0 && !hasOption(args, LOADERS) &&
      !program[0]?.value.endsWith("tsx") &&
      /^[^/\n]*"outDir"/m.test(tree.read(join(cwd, "tsconfig.json")) ?? "");
    const files = writtenFor("node:test", covered(select.files, selectors, cwd), tree)
      .filter((file) => !runsCompiled || /js$/.test(file));
    if (files.length === 0) return undefined;
    const kept = withFilter(options, select.args, "--test-name-pattern")
      .filter(({ value }) => !/^--test-coverage-(?:lines|branches|functions)=/.test(value));
    return { words: [...head, ...texts(kept), ...files.map((file) => pathWord(cwd, file))], read };
  },
};
