// The lists in which a Python project names what its checks need, and which of them to install.
import { at, list, table } from "../data.ts";
import { PIP_REQUIREMENTS, type ProjectFiles } from "./files.ts";

export const PYPROJECT = "pyproject.toml";

export interface Requirements {
  kind: "file" | "extra" | "group" | "tox";
  name: string;
  /** Such as `pytest>=8`. */
  lines: string[];
}

const FOR_TESTS = /^(?:test(?:s|ing|env)?)$/;
const USUAL_FILES =
  /^(?:(?:tests?\/|(?:dev|tests?)[-_])?requirements(?:[-_.](?:dev|tests?|testing))?|requirements\/(?:base|dev|local|tests?|testing))\.txt$/;

export function requirementLists(files: ProjectFiles): Requirements[] {
  const data = files.data(PYPROJECT);
  const tables = (kind: Requirements["kind"], ...path: string[]): Requirements[] => {
    const lists = table.parse(at(data, ...path));
    const linesOf = (name: string, within: string[]): string[] =>
      within.includes(name)
        ? []
        : list.parse(lists[name]).flatMap((entry) =>
          typeof entry === "string" ? entry : linesOf(String(at(entry, "include-group")), [...within, name])
        );
    return Object.keys(lists).map((name) => ({ kind, name, lines: linesOf(name, []) }));
  };
  return [
    ...files.matching(PIP_REQUIREMENTS).map((name): Requirements => ({
      kind: "file",
      name,
      lines: linesIn(files.text(name)),
    })),
    ...tables("extra", "project", "optional-dependencies"),
    ...tables("group", "dependency-groups"),
    ...toxEnvironments(files).map((name): Requirements => ({
      kind: "tox",
      name,
      // What has a condition or a variable is only for some of its environments.
      lines: linesIn(files.setting("tox.ini", name, "deps")?.replace(/\{tox(?:inidir|_root)\}\//g, ""))
        .filter((line) => !/[{:]/.test(line)),
    })),
  ].filter(({ lines }) => lines.length > 0);
}

/** The sections of `tox.ini`. */
export function toxEnvironments(files: ProjectFiles): string[] {
  return files.text("tox.ini").match(/(?<=^\[)testenv(?::.*?)?(?=\])/gm) ?? [];
}

/** Those that are named for testing, and for each tool that they lack the first that has it. */
export function listsFor(tools: string[], lists: Requirements[]): Requirements[] {
  const chosen = lists.filter(({ kind, name }) => (kind === "file" ? USUAL_FILES : FOR_TESTS).test(name));
  const devFirst = [...lists.filter(({ name }) => name.startsWith("dev")), ...lists];
  for (const tool of tools) {
    const first = devFirst.find((it) => holds([it], tool));
    if (first && !holds(chosen, tool)) chosen.push(first);
  }
  return chosen;
}

/** A plugin, such as `pytest-cov`, brings pytest along. */
export function holds(lists: Requirements[], tool: string): boolean {
  const pattern = new RegExp(
    `^${tool.replaceAll("-", "[-_]")}${tool === "pytest" ? "\\b" : "(?![\\w-])"}`,
    "i",
  );
  return lists.some(({ lines }) => lines.some((line) => pattern.test(line)));
}

function linesIn(text = ""): string[] {
  return text.split("\n").map((line) => line.replace(/(?:^|\s)#.*/, "").trim()).filter(Boolean);
}
