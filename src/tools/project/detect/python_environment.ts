// How a Python project's dependencies are installed, with the extras and groups that hold its tools.
import { shellWord } from "../../../core/text.ts";
import { at, list, table } from "../../versioning/documents.ts";
import type { ProjectFiles } from "./files.ts";
import { type Command, inferred } from "./toolchain.ts";

const PYPROJECT = "pyproject.toml";

export interface PythonEnvironment {
  /** Starts Python in the project's environment. */
  interpreter: string;
  setup?: Command;
  /** Whether it is certain that the environment will not have this tool. */
  lacks(tool: string): boolean;
}

export function pythonEnvironment(files: ProjectFiles, tools: string[]): PythonEnvironment {
  const data = files.data(PYPROJECT);
  const holding = (...path: string[]): string[] => listsHolding(at(data, ...path), tools);
  const flags = (flag: string, names: string[]): string[] =>
    names.map((name) => `${flag} ${shellWord(name)}`);
  const extras = holding("project", "optional-dependencies");
  const groups = holding("dependency-groups");

  const lock = files.first("uv.lock");
  if (lock || (at(data, "tool", "uv") && !files.first("poetry.lock"))) {
    const declared = files.text(PYPROJECT).replace(/^\s*\[tool\.(?:pytest|ruff|mypy).*/gm, "");
    const lacks = (tool: string): boolean =>
      files.text(lock) ? !files.text(lock).includes(`name = "${tool}"`) : !lock && !declared.includes(tool);
    const defaults = at(data, "tool", "uv", "default-groups") ?? ["dev"];
    const command = [
      lock ? "uv sync --frozen" : "uv sync",
      ...at(data, "tool", "uv", "workspace") ? ["--all-packages"] : [],
      ...flags("--extra", extras),
      ...flags("--group", groups.filter((name) => !list.parse(defaults).includes(name))),
    ].join(" ");
    const borrowed = tools.includes("pytest") && lacks("pytest") ? " --with pytest" : "";
    return { interpreter: `uv run${borrowed} python`, setup: inferred(command, lock ?? PYPROJECT), lacks };
  }
  if (files.first("poetry.lock")) {
    const optional = holding("tool", "poetry", "group").filter((name) =>
      at(data, "tool", "poetry", "group", name, "optional")
    );
    const command = ["poetry install", ...flags("--extras", extras), ...flags("--with", optional)].join(" ");
    return { interpreter: "poetry run python", setup: inferred(command, "poetry.lock"), lacks: () => false };
  }
  return { interpreter: "python3", setup: pipSetup(files, data, extras, groups), lacks: () => false };
}

/** For each tool the first list that has it, preferring one that is named for testing. */
function listsHolding(lists: unknown, tools: string[]): string[] {
  const rank = (name: string): number => /^test/.test(name) ? 0 : /^dev/.test(name) ? 1 : 2;
  const entries = Object.entries(table.parse(lists)).sort(([a], [b]) => rank(a) - rank(b));
  const names = tools.flatMap((tool) =>
    entries.find(([, it]) => new RegExp(`"${tool}\\b`, "i").test(JSON.stringify(it)))?.[0] ?? []
  );
  return [...new Set(names)];
}

function pipSetup(
  files: ProjectFiles,
  data: unknown,
  extras: string[],
  groups: string[],
): Command | undefined {
  const lists = files.matching(
    /^(?:(?:(?:dev|tests?)[-_])?requirements(?:[-_](?:dev|tests?|testing))?|requirements\/(?:base|dev|local|tests?|testing))\.txt$/,
  )
    .filter((path) => /^\s*[^#\s]/m.test(files.text(path)));
  const named = (...path: string[]): string[] =>
    list.parse(at(data, ...path)).filter((it) => typeof it === "string");
  const own = [
    ...named("project", "dependencies"),
    ...extras.flatMap((it) => named("project", "optional-dependencies", it)),
  ];
  // Older pips cannot install a group by its name.
  const grouped = groups.flatMap((name) => named("dependency-groups", name));
  const isPackage = at(data, "build-system") && own.length + grouped.length > 0;
  const words = [
    ...lists.flatMap((path) => ["-r", path]),
    ...isPackage ? ["-e", extras.length > 0 ? `.[${extras.join(",")}]` : "."] : own,
    ...grouped,
  ];
  // The environment lies over the user's, so without pip or a network the checks may pass all the same.
  const command = `(python3 -m pip install ${
    words.map(shellWord).join(" ")
  } || echo Using your own packages)`;
  return words.length > 0 ? inferred(command, lists[0] ?? PYPROJECT) : undefined;
}
