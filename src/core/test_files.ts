// Tells, by a path alone, the files that judge the code from the code that is judged.

const TEST_NAME = new RegExp(
  [
    /(?:^|[/._-])(?:test|spec)\.(?:[cm]?[jt]sx?)$|(?:^|\/)test-[^/]*\.[cm]?[jt]sx?$/,
    /(?:^|\/)(?:test_[^/]*|tests?|conftest)\.(?:py|c|cc|cpp|rb|sh)$|_(?:test|spec)\.\w+$|(?:^|[/_])tests?\.rs$/,
    /^(?!(?:.*\/)?src\/main\/).*(?:Tests?|TestCase|IT)\.(?:java|kt|cs|php|swift)$/,
  ].map(({ source }) => source).join("|"),
);

const TEST_FOLDER = /(?:^|\/)(?:tests?|spec|__tests__|src\/\w+Test)\//;
const TEST_DATA =
  /(?:^|\/)(?:testdata|fixtures?|__(?:fixtures|snapshots|mocks)__|snapshots)\/|\.(?:snap|golden)$/;
const CODE = /\.(?:[cm]?[jt]sx?|py|go|rs|java|kt|c|cc|cpp|cs|rb|php|swift|sh)$/;

const TOOL_SETTINGS = new RegExp(`(?:^|/)(?:${
  [
    /(?:jest|vitest|ava|playwright|eslint|prettier|stylelint|oxlint)\.(?:[\w-]+\.)?(?:config|workspace)\.\w+|karma\.conf\.\w+/,
    /\.(?:mocha|eslint|prettier|stylelint|oxlint|nyc|c8|tap|pylint|coverage|npm)rc(?:\.\w+)?|\.(?:eslint|prettier|stylelint)ignore/,
    /vite\.config\.\w+|tsconfig(?:\.[\w-]+)?\.json|biome\.jsonc?|jasmine\.json|mocha\.opts|bunfig\.toml/,
    /\.?(?:pytest|tox|mypy|ruff|clippy|rustfmt|nextest)\.(?:ini|toml)|setup\.cfg|\.flake8|pyrightconfig\.json/,
    /\.golangci\.\w+|\.rubocop\.yml|\.rspec|phpunit\.xml(?:\.dist)?|testng\.xml|junit-platform\.properties/,
    /maven\.config|\.cargo\/config(?:\.toml)?|\.shellcheckrc/,
  ].map(({ source }) => source).join("|")
})$`);

/** Code that tests. Rust also has tests inside other files. */
export function isTestFile(path: string): boolean {
  return !TEST_DATA.test(path) && CODE.test(path) && (TEST_NAME.test(path) || TEST_FOLDER.test(path));
}

/** A test, or a helper, fixture or snapshot of one. */
export function isTestSide(path: string): boolean {
  return TEST_NAME.test(path) || TEST_FOLDER.test(path) || TEST_DATA.test(path);
}

/** A file that does nothing but tell a runner, a linter or a type checker what to hold the code to. */
export function isToolSettings(path: string): boolean {
  return TOOL_SETTINGS.test(path);
}

/** Where a tester may write in the user's own checkout. Its prompt has it put that word in each file's name. */
export const TESTERS_PATTERNS: string[] = [TEST_NAME, TEST_FOLDER, TEST_DATA, /[Aa]cceptance[^/]*$/].map((
  { source },
) => source);
