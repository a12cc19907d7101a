import { shellWord } from "../../../core/text.ts";
import { folderOf } from "../../graph/paths.ts";
import { at } from "../../versioning/documents.ts";
import type { ProjectFiles } from "./files.ts";
import { pythonEnvironment } from "./python_environment.ts";
import { onlyChecks } from "./scripts.ts";
import { type Command, type Found, type InCi, inferred } from "./toolchain.ts";

const MANIFESTS =
  /^(?:pyproject\.toml|setup\.(?:cfg|py)|(?:tox|pytest)\.ini|(?:[^/]*requirements[^/]*|requirements\/[^/]+)\.txt)$/;
const LAUNCHER = /(?:(?:uv|poetry|pdm) run (?:--[\w-]+ )*)?(?:python3? -m )?/.source;
/** Options that need a plugin, which CI may install by itself. */
const PLUGINS = {
  "--cov": "pytest-cov",
  "-n": "pytest-xdist",
  "--timeout": "pytest-timeout",
  "--reruns": "pytest-rerunfailures",
};

export function python(files: ProjectFiles, inCi: InCi): Found | undefined {
  const manifests = files.matching(MANIFESTS);
  if (manifests.length === 0 && files.matching(/^[^/]+\.py$/).length === 0) return undefined;
  const saying = (pattern: RegExp): string | undefined =>
    manifests.find((it) => pattern.test(files.text(it)));
  const stated = (tool: string): Command | undefined => {
    const pattern = new RegExp(`^${LAUNCHER}(?=${tool}(?: |$))`);
    const found = inTox(files, pattern) ?? inCi(pattern);
    // With variables in front, it would no longer follow the launcher.
    if (!found || !pattern.test(found.command)) return undefined;
    const lacksPlugin = Object.entries(PLUGINS).some(([option, plugin]) =>
      found.command.includes(` ${option}`) && !saying(new RegExp(plugin))
    );
    return lacksPlugin ? undefined : { ...found, command: found.command.replace(pattern, "") };
  };
  const tool = (name: string, usual: string, source: string | undefined): Command | undefined =>
    source ? stated(name) ?? inferred(usual, source) : undefined;

  const pytest = files.first("pytest.ini", ".pytest.ini", "conftest.py", "tests/conftest.py") ??
    saying(/\bpytest\b/);
  const mypy = files.first("mypy.ini", ".mypy.ini") ?? saying(/\[(?:tool\.)?mypy\]/);
  const modules = {
    test: tool("pytest", "pytest", pytest) ?? stated("pytest"),
    lint: tool(
      "ruff check",
      "ruff check .",
      files.first("ruff.toml", ".ruff.toml") ?? saying(/\[tool\.ruff\b/),
    ),
    typecheck: mypy && namesMypyFiles(files, mypy) ? inferred("mypy", mypy) : tool("mypy", "mypy .", mypy),
  };
  const tools = Object.values(modules).flatMap((it) => it?.command.split(" ")[0] ?? []);
  const { interpreter, setup, lacks } = pythonEnvironment(files, tools);
  const run = (it: Command | undefined): Command | undefined =>
    it && { ...it, command: `${interpreter} -m ${it.command}` };
  const test = run(modules.test) ?? django(files, interpreter) ??
    run(stated("unittest") ?? unittest(files, manifests));
  const checks = {
    test: test ??
      (files.setting("tox.ini", "testenv", "commands") && onlyChecks(toxCommands(files))
        ? inferred("tox -e py", "tox.ini")
        : undefined),
    lint: lacks("ruff") ? undefined : run(modules.lint),
    typecheck: lacks("mypy") ? undefined : run(modules.typecheck),
  };
  // With nothing to check, a list of requirements is there for the documentation or a script.
  return {
    checks,
    setup: Object.values(checks).some(Boolean) || interpreter !== "python3" ? setup : undefined,
  };
}

/** A path on the command line would replace them. */
function namesMypyFiles(files: ProjectFiles, source: string): boolean {
  return ["files", "packages", "modules"].some((key) =>
    at(files.data(source), "tool", "mypy", key) ?? files.setting(source, "mypy", key)
  );
}

function toxCommands(files: ProjectFiles): string {
  return (files.setting("tox.ini", "testenv", "commands") ?? "").replace(/\s*\\\n\s*/g, " ").replace(
    /\{posargs:?([^{}]*)\}/g,
    "$1",
  );
}

/** What tox would run, without the environments that it would build for that. */
function inTox(files: ProjectFiles, pattern: RegExp): Command | undefined {
  const [line, ...others] = toxCommands(files).split("\n").map((it) => it.trim()).filter((it) =>
    pattern.test(it)
  );
  const isPlain = line && others.length === 0 && !/[{}$;&|<>`]/.test(line) &&
    !files.setting("tox.ini", "testenv", "change_?dir");
  return isPlain && onlyChecks(line) ? inferred(line, "tox.ini") : undefined;
}

function django(files: ProjectFiles, interpreter: string): Command | undefined {
  const [manage] = files.matching(/^(?:[^/]+\/)?manage\.py$/)
    .filter((path) => /django/i.test(files.text(path)) && !/^(?:example|demo|sample)/.test(path))
    .sort((a, b) => a.length - b.length);
  // Django looks for tests below the current folder.
  const folder = folderOf(manage ?? "");
  return inferred(`${folder && `cd ${shellWord(folder)} && `}${interpreter} manage.py test`, manage);
}

function unittest(files: ProjectFiles, manifests: string[]): Command | undefined {
  const [atTop] = files.matching(/^test[^/]*\.py$/);
  if (atTop) return inferred("unittest discover", atTop);
  // One stray script does not make another toolchain's test folder Python's.
  const folder =
    ["tests/", "test/"].find((name) => files.matching(new RegExp(`^${name}.*\\.py$`)).length > 0) ??
      (manifests.length > 0 ? files.first("tests/", "test/") : undefined);
  return inferred(`unittest discover -s ${folder?.slice(0, -1)}`, folder);
}
