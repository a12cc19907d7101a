// Vitest.
import { join } from "node:path";
import { shellWord } from "../../core/text.ts";
import {
  hasOption,
  JAVASCRIPT,
  matched,
  splitSelectors,
  texts,
  withFilter,
  without,
  writtenFor,
} from "./arguments.ts";
import { readJestJson, reportOption } from "./reports.ts";
import { ofFiles, type TestRunner } from "./test_runner.ts";

const FILTER = "--testNamePattern -t";
const VALUED = `${FILTER} -c --config -r --root --dir --project --workspace --mode --environment --pool ` +
  "--reporter --outputFile.json --outputFile.junit --exclude --shard --browser --coverage.provider " +
  "--coverage.reporter --coverage.include --coverage.exclude";

export const vitest: TestRunner = {
  program: /^vitest(?:\.mjs)?(?: run)? /,
  // One `--outputFile` would serve every reporter.
  runsTests: (args) => !args.some((arg) => /^(?:bench|list|related|--outputFile(?:=.*)?)$/.test(arg)),
  stopsEarly: /^--bail(?:=|$)/,
  files: JAVASCRIPT,
  plan(call) {
    const { program, args, cwd, tree, dir, select } = call;
    const { path, add } = reportOption(call, "--outputFile.json");
    const reporters = [...hasOption(args, "--reporter") ? [] : ["--reporter=default"], "--reporter=json"];
    const head = [...texts(program), ...reporters, ...add.map(shellWord)];
    const read = (output: string) => {
      const results = readJestJson(path, dir) ?? (/No test files found/.test(output) ? [] : undefined);
      return results && ofFiles(results, select?.files);
    };
    if (!select) return { words: [...head, ...texts(args)], read };

    const { selectors, options } = splitSelectors(args, VALUED);
    const filters = selectors.filter(({ value }) => value !== "run");
    const files = matched(writtenFor("vitest", select.files, tree), filters, cwd);
    if (files.length === 0) return undefined;
    const flags = "--coverage --coverage.enabled --no-coverage --passWithNoTests --";
    const kept = texts(withFilter(without(options, "", flags), select.args, FILTER));
    const paths = files.map((file) => shellWord(join(dir, file)));
    return { words: [...head, ...paths, ...kept, "--coverage.enabled=false", "--passWithNoTests"], read };
  },
};
