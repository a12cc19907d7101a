// Configuring and building belong to the check, since they depend on the code under test.
import { shellWord } from "../../../core/text.ts";
import { folderOf } from "../../graph/paths.ts";
import { at, list } from "../data.ts";
import type { ProjectFiles } from "./files.ts";
import { type Command, type Found, inferred } from "./toolchain.ts";

const LISTS = "CMakeLists.txt";
const PRESETS = "CMakePresets.json";
const CTEST = "--output-on-failure --no-tests=error";
const OTHER_BUILDS = ["package.json", "pyproject.toml", "setup.py", "Cargo.toml", "go.mod", "Makefile"];

export function cmake(files: ProjectFiles): Found | undefined {
  if (!files.first(LISTS)) return undefined;
  const code = (path: string): string => files.text(path).replace(/#.*/g, "");
  const scripts = files.matching(/^(?:[^/]+\/)?CMakeLists\.txt$|^cmake\/[^/]+\.cmake$/);
  const enabling = scripts.filter((path) =>
    /\benable_testing\s*\(|\binclude\s*\(\s*CTest\b/i.test(code(path))
  );
  const folder = files.first("build/", "build", "BUILD") ? "cmake-build" : "build";
  const build = (...options: string[]): string =>
    `${["cmake -S . -B", folder, ...options].join(" ")} && cmake --build ${folder}`;
  if (!enabling[0]) {
    return files.first(...OTHER_BUILDS) ? undefined : { checks: { build: inferred(build(), LISTS) } };
  }
  // CTest finds tests only from the folder that enables them.
  const isAtTop = enabling.some((path) => path === LISTS || path.endsWith(".cmake"));
  const tests = shellWord(isAtTop ? folder : `${folder}/${folderOf(enabling[0])}`);
  const project = /\bproject\s*\(\s*"?([\w-]+)/i.exec(code(LISTS))?.[1] ?? "";
  const switches = testSwitches(scripts.map(code).join("\n"), project);
  const command = `${build(...switches.map((name) => `-D${name}=ON`))} && ctest --test-dir ${tests} ${CTEST}`;
  return { checks: { test: fromPresets(files.data(PRESETS)) ?? inferred(command, LISTS) } };
}

/** Libraries often build their tests only when they are asked to. */
function testSwitches(text: string, project: string): string[] {
  const names = text.replaceAll("${PROJECT_NAME}", project).match(/(?<=(?:\b|_)option\s*\(\s*)[\w-]+/gi);
  return [...new Set(names)].filter((name) =>
    /^(?:[a-z\d-]+_|(?:[\w-]+_)?(?:BUILD|ENABLE|WITH)_)?(?:UNIT_?)?TEST(?:S|ING)?$/i.test(name) &&
    !/^(?:fuzz|perf|stress|slow|gpu|cuda|integration|install|no|skip|disable)_/i.test(name)
  );
}

/** Only where it is plain which preset is meant for any machine. */
function fromPresets(presets: unknown): Command | undefined {
  const visible = (kind: string): unknown[] =>
    list.parse(at(presets, kind)).filter((it) => !at(it, "hidden"));
  const tests = visible("testPresets");
  const test = tests.length === 1 ? tests[0] : tests.find((it) => at(it, "name") === "default");
  const configure = at(test, "configurePreset");
  const build = visible("buildPresets").find((it) => at(it, "configurePreset") === configure);
  const names = [configure, at(build, "name"), at(test, "name")].filter((it) => typeof it === "string");
  if (names.length < 3 || /win|msvc|vs\d|xcode/i.test(names.join())) return undefined;
  const [first, second, third] = names.map(shellWord);
  return inferred(
    `cmake --preset ${first} && cmake --build --preset ${second} && ctest --preset ${third} ${CTEST}`,
    PRESETS,
  );
}
