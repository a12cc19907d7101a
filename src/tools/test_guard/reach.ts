// Which files the checks look in for tests, so that a move out of their sight is noticed.
import picomatch from "picomatch";
import { ancestors, folderOf, isInside, joinPath } from "../graph/paths.ts";
import { programName } from "../../exec/shell/words.ts";
import type { IsLost } from "./compare.ts";
import { blocks, type Settings } from "./runner_config.ts";
import { type Invocation, optionValues } from "./scripts.ts";
import { isTestFile } from "./test_files.ts";

type Filter = (path: string) => boolean;

const SCRIPT = /\.[cm]?[jt]sx?$/;

/** Each runner, by its command, and the files that it takes from a folder unless told otherwise. */
const RUNNERS: [command: RegExp, files: RegExp][] = [
  [/^(?:node|tsx) .*--test\b/, /(?:(?:^|[/._-])test|(?:^|\/)test-[^/]*|(?:^|\/)test\/.*)\.[cm]?[jt]s$/],
  [/^(?:jest|react-scripts test)\b/, /(?:(?:^|[/.])(?:test|spec)|__tests__\/.*)\.[cm]?[jt]sx?$/],
  [/^(?:vitest|playwright test)\b/, /\.(?:test|spec)\.[cm]?[jt]sx?$/],
  [/^deno test\b/, /(?:(?:^|[/._])test|__tests__\/.*)\.[cm]?[jt]sx?$/],
  [/^bun test\b/, /[._](?:test|spec)\.[cm]?[jt]sx?$/],
  [/^(?:_?mocha|tape|tap|ava|node)\b/, SCRIPT],
  [/^(?:\S+ .*-m )?pytest\b/, /(?:(?:^|\/)test_[^/]*|_test)\.py$/],
  [/ -m unittest\b/, /(?:^|\/)test\w*\.py$/],
  [/^go test\b/, /^(?!(?:.*\/)?[_.]).*(?<!_(?:windows|plan9|js|wasm|aix|android|ios|\w+bsd))_test\.go$/],
  [/^mvnw?\b/, /src\/test\/java\/(?:.*\/)?(?:Test\w*|\w*(?:Tests?|TestCase))\.java$/],
  [/^gradlew?\b/, /src\/test\/.*\.java$/],
];

const TAKES_PATH = /^(?:-[crt]|--(?:config|require|import|loader|ignore|exclude|cov|rootdir|deselect))$/;
const INCLUDES = /\b(?:testpaths|python_files|testMatch|roots|include|spec|testDir)\b/;
const EXCLUDES = /\b(?:norecursedirs|testPathIgnorePatterns|exclude|ignore|testIgnore|collect_ignore\w*)\b/;

/**
 * A test is lost when its old file passed a filter that its new file does not. A runner that is set up in a way
 * unknown here rejects both files, and so raises no false alarm.
 */
export function lossCheck(
  invocations: Invocation[],
  configs: ReadonlyMap<string, Settings>,
  paths: { before: readonly string[]; after: readonly string[] },
): IsLost {
  const all = new Set([...paths.before, ...paths.after]);
  const runners = invocations.flatMap((invocation) => runnerFilter(invocation, all) ?? []);
  const [includes, excludes] = [configured(configs, INCLUDES), configured(configs, EXCLUDES)];
  const isRun: Filter = (path) => runners.some((finds) => finds(path));
  const filters: Filter[] = [
    (path) => path.endsWith(".rs") || isTestFile(path),
    isRun,
    (path) => includes.some((matches) => matches(path)),
    (path) => !excludes.some((matches) => matches(path)),
  ];
  return (from, to) => from !== to && filters.some((passes) => passes(from) && !passes(to));
}

function runnerFilter({ folder, words }: Invocation, paths: ReadonlySet<string>): Filter | undefined {
  const [program = "", ...args] = words;
  const line = [programName(program), ...args].join(" ");
  const files = RUNNERS.find(([command]) => command.test(line))?.[1];
  if (!files) return undefined;
  const known = [...paths];
  const isGo = line.startsWith("go ");
  const named = args.filter((arg, index) => /^[^-]/.test(arg) && !TAKES_PATH.test(args[index - 1] ?? ""))
    .slice(/^(?:go|deno|bun|playwright|react-scripts|gradlew?|mvnw?) /.test(line) ? 1 : 0)
    .map((arg) => joinPath(folder, arg))
    .filter((path) => /[*{]|\.\.\.$/.test(path) || paths.has(path) || known.some((it) => isInside(it, path)));
  const isMocha = /^_?mocha\b/.test(line);
  if (named.length === 0 && files === SCRIPT && !isMocha) return undefined;
  const isShallow = isGo || (isMocha && !args.includes("--recursive"));
  const ignored = optionValues(args, /^--(?:ignore|exclude)$/).map((pattern) => matcher(folder, pattern));
  // unittest enters only packages.
  const isEntered = (path: string, top: string): boolean =>
    !line.includes(" unittest") ||
    ancestors(folderOf(path)).every((it) =>
      it === top || !isInside(it, top) || paths.has(`${it}/__init__.py`)
    );

  const places = (named.length > 0 ? named : [joinPath(folder, isMocha ? "test" : "")]).map(
    (place): Filter => {
      if (place.endsWith("...")) return (path) => isInside(path, folderOf(place)) && files.test(path);
      if (/[*{]/.test(place)) return picomatch(place);
      return (path) =>
        path === place ||
        ((isShallow ? folderOf(path) === place : isInside(path, place)) && files.test(path) &&
          isEntered(path, place));
    },
  );
  return (path) => places.some((holds) => holds(path)) && !ignored.some((matches) => matches(path));
}

/** The paths and patterns that runner config lists under the keys that `key` matches. */
function configured(configs: ReadonlyMap<string, Settings>, key: RegExp): Filter[] {
  const listed = new RegExp(`${key.source}["']?\\s*[:=]\\s*(\\[[^\\]]*\\]|.*)`, "g");
  return [...configs].flatMap(([file, settings]) =>
    Object.entries(settings).flatMap(([name, value]) => {
      const text = `${name}: ${value}`.replace(`${name}: ${name}`, name);
      const relevant = withoutCoverage(text);
      return [...relevant.matchAll(listed)].flatMap(([, values = ""]) =>
        values.match(/(?<=["'])[^"',\s][^"']*(?=["'])/g) ?? values.match(/[^\s[\]]+/g) ?? []
      ).map((pattern) => matcher(folderOf(file), pattern));
    })
  );
}

function withoutCoverage(text: string): string {
  return /^(?:c8|nyc)\./.test(text) ? "" : text.replace(blocks(text, /\bcoverage\s*:\s*\{/g), "");
}

function matcher(folder: string, pattern: string): Filter {
  const glob = joinPath(pattern.replace("<rootDir>", ".").replace(/^\//, "**/")) || "**";
  const anywhere = glob.includes("/") ? glob : `**/${glob}`;
  return picomatch([joinPath(folder, anywhere), joinPath(folder, anywhere, "**")], { dot: true });
}
