// How uv, Poetry, Pipenv or pip installs a Python project's dependencies, and the tools of its checks.
import { shellWord } from "../../../core/text.ts";
import { PIP_FALLBACK } from "../../../exec/environment.ts";
import { at, list, table } from "../data.ts";
import type { ProjectFiles } from "./files.ts";
import { holds, listsFor, PYPROJECT, requirementLists, type Requirements } from "./python_requirements.ts";
import { type Command, type InCi, inferred } from "./toolchain.ts";

export interface PythonEnvironment {
  /** Starts Python in the project's environment. */
  interpreter: string;
  setup?: Command;
  /** Whether it is certain that the environment will not have this tool. */
  lacks(tool: string): boolean;
}

export function pythonEnvironment(files: ProjectFiles, tools: string[], inCi: InCi): PythonEnvironment {
  const data = files.data(PYPROJECT);
  const lists = requirementLists(files);
  const inManifest = listsFor(tools, lists.filter(({ kind }) => kind === "extra" || kind === "group"));
  const flags = (flag: string, names: string[]): string[] =>
    names.map((name) => `${flag} ${shellWord(name)}`);
  const extras = namesOf(inManifest, "extra");
  const isMissingFrom = (lock: string, tool: string): boolean =>
    files.text(lock) !== "" && !files.text(lock).includes(`name = "${tool}"`);

  const lock = files.first("uv.lock");
  if (lock || (at(data, "tool", "uv") && !files.first("poetry.lock"))) {
    const declared = files.text(PYPROJECT).replace(/^\s*\[tool\.(?:pytest|ruff|mypy).*/gm, "");
    const lacks = (tool: string): boolean => lock ? isMissingFrom(lock, tool) : !declared.includes(tool);
    const defaults = list.parse(at(data, "tool", "uv", "default-groups") ?? ["dev"]);
    const command = [
      lock ? "uv sync --frozen" : "uv sync",
      ...at(data, "tool", "uv", "workspace") ? ["--all-packages"] : [],
      ...inCi(/^uv (?:sync|run) .*--all-extras/) ? ["--all-extras"] : flags("--extra", extras),
      ...flags("--group", namesOf(inManifest, "group").filter((name) => !defaults.includes(name))),
    ].join(" ");
    const borrowed = tools.includes("pytest") && lacks("pytest") ? " --with pytest" : "";
    // It would otherwise rewrite a lockfile that is out of date.
    const interpreter = `uv run${lock ? " --frozen" : ""}${borrowed} python`;
    return { interpreter, setup: inferred(command, lock ?? PYPROJECT), lacks };
  }
  const poetry = files.first("poetry.lock") ?? (at(data, "tool", "poetry", "dependencies") ? PYPROJECT : "");
  if (poetry) {
    const optional = Object.entries(table.parse(at(data, "tool", "poetry", "group")))
      .filter(([, group]) => at(group, "optional") && tools.some((tool) => at(group, "dependencies", tool)));
    const command = [
      "poetry install",
      ...flags("--extras", extras),
      ...flags("--with", optional.map(([name]) => name)),
    ].join(" ");
    return {
      interpreter: "poetry run python",
      setup: inferred(command, poetry),
      lacks: (tool) => isMissingFrom("poetry.lock", tool),
    };
  }
  if (files.first("Pipfile") && lists.length === 0) {
    const command = `pipenv ${files.first("Pipfile.lock") ? "sync" : "install"} --dev`;
    const lacks = (tool: string): boolean => !files.text("Pipfile").includes(tool);
    return { interpreter: "pipenv run python", setup: inferred(command, "Pipfile"), lacks };
  }
  return {
    interpreter: "python3",
    setup: pipSetup(files, tools, listsFor(tools, lists)),
    lacks: () => false,
  };
}

function pipSetup(files: ProjectFiles, tools: string[], lists: Requirements[]): Command | undefined {
  const data = files.data(PYPROJECT);
  const dependencies = list.parse(at(data, "project", "dependencies")).map(String);
  const script = files.matching(/^setup\.(?:py|cfg)$/).map((path) => files.text(path)).join("\n");
  const extras = [
    ...namesOf(lists, "extra"),
    .../extras_require[^]*?(?:^|["'\s])(test(?:s|ing)?)["']?\s*[:=]/m.exec(script)?.slice(1) ?? [],
  ];
  // A package at the top that needs nothing is imported as it lies.
  const isInstalled = (at(data, "build-system") || files.first("setup.py")) &&
    (dependencies.length + extras.length > 0 || script.includes("install_requires") || files.first("src/"));
  // Older pips cannot install a group by its name.
  const lines = lists.flatMap(({ kind, name, lines }) =>
    kind === "file" ? [`-r ${name}`] : kind === "extra" && isInstalled ? [] : lines
  );
  const own = isInstalled ? [`-e .${extras.length > 0 ? `[${extras.join(",")}]` : ""}`] : dependencies;
  const words = [...new Set([...own, ...lines].map((line) => line.replace(/^(-[rce])\s*/, "$1 ")))]
    .flatMap((line) => /^(-[rce]) (.*)/.exec(line)?.slice(1) ?? (line.startsWith("-") ? [] : [line]));
  words.push(...tools.filter((tool) => !holds(lists, tool)));
  // The environment lies over the user's, so without pip or a network the checks may pass all the same.
  const install = `python3 -m pip install ${words.map(shellWord).join(" ")}`;
  const source = namesOf(lists, "file")[0] ?? files.first(PYPROJECT, "setup.py", "tox.ini") ?? "the checks";
  return words.length > 0 ? inferred(`(${install} || echo ${PIP_FALLBACK})`, source) : undefined;
}

function namesOf(lists: Requirements[], kind: Requirements["kind"]): string[] {
  return lists.filter((it) => it.kind === kind).map(({ name }) => name);
}
