import { languageOf } from "../graph/language.ts";

const JAVASCRIPT =
  /(?:(?:^|[/._-])(?:test|spec)|(?:^|\/)test-[^/]*)\.\w+$|(?:^|\/)(?:tests?|spec|__tests__)\//;

const TEST_PATHS: Record<string, RegExp> = {
  javascript: JAVASCRIPT,
  typescript: JAVASCRIPT,
  tsx: JAVASCRIPT,
  python: /(?:^|\/)(?:test_[^/]*|tests?|conftest|[^/]*_test)\.py$|(?:^|\/)tests?\//,
  go: /_test\.go$/,
  rust: /(?:^|\/)tests\/|(?:^|[/_])tests?\.rs$/,
  java: /(?:^|\/)(?:tests?|src\/\w+Test)\/|^(?!(?:.*\/)?src\/main\/).*(?:Tests?|TestCase|IT)\.java$/,
};

/** Code here is someone else's, or is input to a test. */
export const NOT_RUN = /(?:^|\/)(?:node_modules|vendor|testdata|fixtures?|__fixtures__)\//;

/** Whether the path names test code by its language's conventions. Rust also has tests inside other files. */
export function isTestFile(path: string): boolean {
  return !NOT_RUN.test(path) && (TEST_PATHS[languageOf(path) ?? ""]?.test(path) ?? false);
}
