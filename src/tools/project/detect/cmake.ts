// Configuring and building belong to the check, since they depend on the code under test.
import { shellWord } from "../../../core/text.ts";
import { at, list } from "../data.ts";
import type { ProjectFiles } from "./files.ts";
import { type Command, type Found, inferred } from "./toolchain.ts";

const LISTS = "CMakeLists.txt";
const PRESETS = "CMakePresets.json";
const CTEST = "--output-on-failure --no-tests=error";
const OTHER_BUILDS = ["package.json", "pyproject.toml", "setup.py", "Cargo.toml", "go.mod", "Makefile"];

export function cmake(files: ProjectFiles): Found | undefined {
  if (!files.first(LISTS)) return undefined;
  const text = files.matching(/CMakeLists\.txt$/).map((path) => files.text(path)).join("\n").replace(
    /#.*/g,
    "",
  );
  const folder = files.first("build/", "build", "BUILD") ? "cmake-build" : "build";
  const build = (...options: string[]): string =>
    `${["cmake -S . -B", folder, ...options].join(" ")} && cmake --build ${folder}`;
  if (!/\benable_testing\s*\(|\binclude\s*\(\s*CTest\b/i.test(text)) {
    return files.first(...OTHER_BUILDS) ? undefined : { checks: { build: inferred(build(), LISTS) } };
  }
  // Libraries often build their tests only when they are asked to.
  const switches = text.matchAll(
    /\boption\s*\(\s*((?:[a-z\d]+_)?(?:(?:BUILD|ENABLE|WITH)_)?(?:UNIT_?)?TEST(?:S|ING)?)\s/gi,
  );
  const options = new Set(
    [...switches].map(([, name]) => name).filter((name) =>
      !/^(?:fuzz|perf|stress|slow|gpu|cuda|integration|install)_/i.test(name ?? "")
    ),
  );
  const command = `${
    build(...[...options].map((name) => `-D${name}=ON`))
  } && ctest --test-dir ${folder} ${CTEST}`;
  return { checks: { test: fromPresets(files.data(PRESETS)) ?? inferred(command, LISTS) } };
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
