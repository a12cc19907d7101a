// Mocha. It takes one reporter, so ours writes the results and also starts the one that prints.
import { relative } from "node:path";
import { shellWord } from "../../core/text.ts";
import {
  covered,
  JAVASCRIPT,
  pathWord,
  splitSelectors,
  texts,
  valuesOf,
  withFilter,
  without,
  writtenFor,
} from "./arguments.ts";
import { readResults } from "./reports.ts";
import { ofFiles, type TestRunner } from "./test_runner.ts";

const REPORTER = "--reporter -R";
const FILTER = "--grep -g";
const VALUED = `${REPORTER} ${FILTER} -f --fgrep -r --require --import --loader --file --config --package ` +
  "--opts -u --ui --extension --ignore --exclude -O --reporter-option --reporter-options -n --node-option " +
  "--global --globals --compilers --watch-files";
const SET_UP = /(?:setup|bootstrap|helper|common|init)[\w.-]*\.[cm]?[jt]s$/i;

function reporter(shown: string, report: string): string {
  return `const fs = require("fs"), load = require("module").createRequire(fs.realpathSync(process.argv[1]));
const [shown, report] = ${JSON.stringify([shown, report])};
module.exports = function (runner, options) {
  const results = [];
  const note = (status) => (test, error) => results.push({
    name: test.titlePath().join(" > "),
    file: test.file || undefined,
    status,
    message: error && String(error.message),
  });
  runner.on("pass", note("passed")).on("fail", note("failed")).on("pending", note("skipped"));
  runner.once("end", () => fs.writeFileSync(report, JSON.stringify(results)));
  return new (load("mocha").reporters[shown] || load(load.resolve(shown, { paths: ["."] })))(runner, options);
};
`;
}

export const mocha: TestRunner = {
  program: /^(?:_|ts-)?mocha(?:\.js)? /,
  stopsEarly: /^(?:--bail|-b)(?:=|$)/,
  files: JAVASCRIPT,
  plan({ program, args, cwd, tree, dir, scratch, select }) {
    const [path, report] = [scratch("reporter.cjs"), scratch("report")];
    Deno.writeTextFileSync(path, reporter(valuesOf(args, REPORTER).at(-1) ?? "spec", report));
    const head = [...texts(program), "--reporter", shellWord(path)];
    const read = (output: string) => {
      const results = readResults(report) ?? (/No test files found/.test(output) ? [] : undefined);
      // A `spec` in its settings is run as well as the files that it is given.
      return results &&
        ofFiles(results.map((it) => ({ ...it, file: it.file && relative(dir, it.file) })), select?.files);
    };
    if (!select) return { words: [...head, ...texts(without(args, REPORTER))], read };

    const { selectors, options } = splitSelectors(without(args, REPORTER, "--spec"), `${VALUED} -p`);
    const setUp = selectors.filter(({ value }) => SET_UP.test(value));
    const tests = selectors.filter((selector) => !setUp.includes(selector));
    const files = writtenFor("mocha", covered(select.files, tests, cwd), tree);
    if (files.length === 0) return undefined;
    const paths = files.map((file) => pathWord(cwd, file));
    return {
      words: [...head, ...texts(setUp), ...paths, ...texts(withFilter(options, select.args, FILTER))],
      read,
    };
  },
};
