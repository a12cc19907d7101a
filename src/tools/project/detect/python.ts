import { shellWord } from "../../../core/text.ts";
import { folderOf } from "../../graph/paths.ts";
import { at } from "../data.ts";
import type { ProjectFiles } from "./files.ts";
import { pythonEnvironment } from "./python_environment.ts";
import { toxEnvironments } from "./python_requirements.ts";
import { onlyChecks } from "./scripts.ts";
import { type Command, type Found, type InCi, inferred } from "./toolchain.ts";

const MANIFESTS =
  /^(?:pyproject\.toml|Pipfile|setup\.(?:cfg|py)|(?:tox|pytest)\.ini|(?:(?:tests?\/)?[^/]*requirements[^/]*|requirements\/[^/]+)\.txt)$/;
const LAUNCHER = /(?:(?:uv|poetry|pdm) run (?:--[\w-]+ )*|uvx )?(?:python3? (?:-m )?|\.\/)?/.source;
/** pytest's options that need a plugin. */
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
    manifests.find((it) => pattern.test(files.text(it).replace(/(?:^|\s)#.*/gm, "")));
  const stated = (tool: string): Command | undefined => {
    const pattern = new RegExp(`^${LAUNCHER}(?=${tool}(?: |$))`);
    const found = inTox(files, pattern, tool) ?? inCi(pattern);
    // With variables in front, it would no longer follow the launcher.
    if (!found || !pattern.test(found.command)) return undefined;
    // CI may install one by itself.
    const lacksPlugin = pluginsFor(found.command).some((plugin) => !saying(new RegExp(plugin)));
    return lacksPlugin ? undefined : { ...found, command: found.command.replace(pattern, "") };
  };
  const tool = (name: string, usual: string, source: string | undefined): Command | undefined =>
    source ? stated(name) ?? inferred(usual, source) : undefined;

  const manage = manageScript(files);
  // Without its plugin or settings of its own, pytest does not start Django.
  const pytest = files.first("pytest.ini", ".pytest.ini", "conftest.py", "tests/conftest.py") ??
    saying(manage ? /\bpytest[-_]django\b|^\[(?:tool[.:])?pytest/m : /\bpytest\b/);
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
  const options = manifests.flatMap((path) => files.text(path).match(/^addopts\b.*(?:\n[ \t].*)*/m) ?? []);
  const plugins = modules.test ? pluginsFor([modules.test.command, ...options].join(" ")) : [];
  const unit = stated("unittest") ?? unittest(files, manifests);
  const needsTox = !modules.test && !manage && !unit && !!toxCommands(files) &&
    onlyChecks(toxCommands(files));
  const wanted = [...tools, ...plugins, ...needsTox ? ["tox"] : []];
  const { interpreter, setup, lacks } = pythonEnvironment(files, wanted, inCi);
  const run = (it: Command | undefined): Command | undefined =>
    it && { ...it, command: `${interpreter} -m ${it.command}` };
  const checks = {
    test: run(modules.test) ?? django(files, manage, interpreter, stated("manage.py test")) ?? run(unit) ??
      (needsTox ? inferred("tox -e py", "tox.ini") : undefined),
    lint: lacks("ruff") ? undefined : run(modules.lint),
    typecheck: lacks("mypy") ? undefined : run(modules.typecheck),
  };
  // With nothing to check, a list of requirements is there for the documentation or a script.
  return {
    checks,
    setup: Object.values(checks).some(Boolean) || interpreter !== "python3" ? setup : undefined,
  };
}

function pluginsFor(options: string): string[] {
  return Object.entries(PLUGINS).filter(([option]) => new RegExp(`[\\s"']${option}`).test(options))
    .map(([, plugin]) => plugin);
}

/** A path on the command line would replace them. */
function namesMypyFiles(files: ProjectFiles, source: string): boolean {
  return ["files", "packages", "modules"].some((key) =>
    at(files.data(source), "tool", "mypy", key) ?? files.setting(source, "mypy", key)
  );
}

function toxCommands(files: ProjectFiles, section = "testenv"): string {
  return (files.setting("tox.ini", section, "commands") ?? "").replace(/\s*\\\n\s*/g, " ")
    .replace(/\{posargs:?([^{}]*)\}/g, "$1");
}

/** What tox would run, without the environments that it would build for that. */
function inTox(files: ProjectFiles, pattern: RegExp, tool: string): Command | undefined {
  // A linter has an environment of its own, and any one of its runs will do. One of several test runs will not.
  const isLinter = tool === "mypy" || tool === "ruff check";
  const [line, ...others] = (isLinter ? toxEnvironments(files) : ["testenv"])
    .filter((section) => !files.setting("tox.ini", section, "change_?dir"))
    .flatMap((section) => toxCommands(files, section).split("\n"))
    .map((it) => it.trim()).filter((it) => pattern.test(it));
  const isPlain = line && (isLinter || others.length === 0) && !/[{}$;&|<>`]/.test(line);
  return isPlain && onlyChecks(line) ? inferred(line, "tox.ini") : undefined;
}

function manageScript(files: ProjectFiles): string | undefined {
  return files.matching(/^(?:[^/]+\/)?manage\.py$/)
    .filter((path) => /django/i.test(files.text(path)) && !/^(?:example|demo|sample)/.test(path))
    .sort((a, b) => a.length - b.length)[0];
}

function django(
  files: ProjectFiles,
  manage: string | undefined,
  interpreter: string,
  stated: Command | undefined,
): Command | undefined {
  // Django looks for tests below the current folder.
  const folder = folderOf(manage ?? "");
  // With these storages no page renders until its files are collected. Those of django-storages would upload them.
  const settings = files.matching(/\/settings\.py$/).map((path) => files.text(path)).join("\n");
  const collects = /^[^#\n]*\.(?:Compressed)?ManifestStaticFilesStorage/m.test(settings) &&
    !/\bstorages\b/.test(settings.replace(/#.*/g, ""));
  const steps = [
    folder && `cd ${shellWord(folder)}`,
    collects && `${interpreter} manage.py collectstatic --noinput`,
    `${interpreter} ${stated?.command ?? "manage.py test"}`,
  ];
  return inferred(steps.filter(Boolean).join(" && "), manage && (stated?.source ?? manage));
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
