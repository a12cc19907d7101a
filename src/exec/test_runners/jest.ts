// Jest, and the tools that pass their arguments on to it.
import { shellWord } from "../../core/text.ts";
import {
  JAVASCRIPT,
  matched,
  pathWord,
  splitSelectors,
  texts,
  withFilter,
  without,
  writtenFor,
} from "./arguments.ts";
import { readJestJson, reportOption } from "./reports.ts";
import type { TestRunner } from "./test_runner.ts";

const FILTER = "--testNamePattern -t";
const VALUED = `${FILTER} -c --config -w --maxWorkers --env --testEnvironment --rootDir --roots --projects ` +
  "--selectProjects --ignoreProjects --reporters --outputFile --preset --shard --testMatch --testRegex " +
  "--testPathPattern --testPathPatterns --testPathIgnorePatterns --setupFiles --setupFilesAfterEnv " +
  "--coverageDirectory --coverageReporters --coverageProvider --collectCoverageFrom --cacheDirectory";

export const jest: TestRunner = {
  program: /^(?:jest(?:\.js)?|(?:react-scripts|craco) test) /,
  stopsEarly: /^(?:--bail|-b)(?:=|$)/,
  files: JAVASCRIPT,
  plan(call) {
    const { program, args, cwd, tree, dir, select } = call;
    const { path, add } = reportOption(call, "--outputFile");
    const head = [...texts(program), "--json", ...add.map(shellWord)];
    const read = (output: string) =>
      readJestJson(path, dir) ?? (/^No tests found/m.test(output) ? [] : undefined);
    if (!select) return { words: [...head, ...texts(without(args, "", "--json"))], read };

    const { selectors, options } = splitSelectors(args, VALUED);
    const files = matched(writtenFor("@jest/globals", select.files, tree), selectors, cwd);
    if (files.length === 0) return undefined;
    const flags = "--json --coverage --collectCoverage --passWithNoTests --runTestsByPath --";
    const kept = texts(withFilter(without(options, "", flags), select.args, FILTER));
    const paths = files.map((file) => pathWord(cwd, file));
    return {
      words: [...head, ...kept, "--coverage=false", "--passWithNoTests", "--runTestsByPath", ...paths],
      read,
    };
  },
};
