// `deno test`.
import { join } from "node:path";
import { shellWord } from "../../core/text.ts";
import { covered, JAVASCRIPT, pathWord, splitSelectors, texts, withFilter } from "./arguments.ts";
import { readJunit, reportOption } from "./reports.ts";
import type { TestResult, TestRunner } from "./test_runner.ts";

const VALUED = "--filter -c --config --import-map --reporter --junit-path --preload --cert --location --ext";

export const deno: TestRunner = {
  program: /^deno test /,
  runsTests: (args) => !args.includes("--no-run"),
  stopsEarly: /^--fail-fast(?:=|$)/,
  files: JAVASCRIPT,
  plan(call) {
    const { program, args, cwd, select } = call;
    const { path, add } = reportOption(call, "--junit-path");
    const head = [...texts(program), ...add.map(shellWord)];
    const read = (output: string): TestResult[] | undefined => {
      const tests = readJunit(path)?.map(({ name, status, message, attributes }) => (
        { name, status, message, file: join(cwd, attributes.classname ?? "") }
      ));
      // The report leaves out a file that throws as it loads.
      const broken = [...output.matchAll(/^(\S.*) \(uncaught error\)\nerror: (.*)/gm)].map((
        [, name = "", message],
      ): TestResult => ({ name: join(cwd, name), file: join(cwd, name), status: "broken", message }));
      return tests ? [...tests, ...broken] : /^error: No test modules found/m.test(output) ? [] : undefined;
    };
    if (!select) return { words: [...head, ...texts(args)], read };

    // What follows `--` is for the tests themselves.
    const dashes = args.findIndex(({ value }) => value === "--");
    const [own, passed] = dashes < 0 ? [args, []] : [args.slice(0, dashes), args.slice(dashes)];
    const { selectors, options } = splitSelectors(own, VALUED);
    const paths = covered(select.files, selectors, cwd).map((file) => pathWord(cwd, file));
    if (paths.length === 0) return undefined;
    return {
      words: [...head, ...paths, ...texts([...withFilter(options, select.args, "--filter"), ...passed])],
      read,
    };
  },
};
