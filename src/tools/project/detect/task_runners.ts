// The checks that a project keeps in a justfile, a Taskfile or a Makefile.
import { at, table } from "../data.ts";
import { parseMakefile } from "./makefile.ts";
import type { ProjectFiles } from "./files.ts";
import { onlyChecks, scriptChecks, type Scripts, scriptsIn } from "./scripts.ts";
import type { Checks } from "./toolchain.ts";

/** Best first. */
export function taskRunnerChecks(files: ProjectFiles): Checks[] {
  const [justfile] = files.matching(/^\.?justfile$/i);
  const [taskfile] = files.matching(/^taskfile(?:\.dist)?\.ya?ml$/i);
  const makefile = files.first("GNUmakefile", "makefile", "Makefile");
  const checksOf = (runner: string, file: string | undefined, scripts: Scripts): Checks =>
    file ? scriptChecks(scripts, runner, file, isUsable) : {};
  const { check, ...make }: Checks = makefile ? makeChecks(files.text(makefile), makefile) : {};
  return [
    checksOf("just", justfile, justRecipes(files.text(justfile))),
    checksOf("task", taskfile, scriptsIn(table.parse(at(files.data(taskfile), "tasks")))),
    // By GNU convention `make check` runs the tests. Elsewhere it is often a linter, so it replaces nothing.
    { ...make, test: make.test ?? (check && { ...check, isScript: false }) },
  ];
}

/** A container would see another checkout than the one that is checked, if it could start at all. */
function isUsable(script: string): boolean {
  return onlyChecks(script) && !/\b(?:docker|podman)\b/.test(script);
}

function makeChecks(text: string, source: string): Checks {
  const { rules, expand } = parseMakefile(text);
  const scripts = new Map([...rules].map(([name, { prerequisites, recipe }]) => [
    name,
    [...prerequisites, ...recipe].map((line) => expand(line.replace(/^[@+-]+/, ""))).join("\n"),
  ]));
  const checks = scriptChecks(scripts, "make", source, isUsable);
  for (const check of Object.values(checks)) {
    const rule = rules.get(check?.command.replace("make ", "") ?? "");
    if (!check || rule?.prerequisites.length !== 0) continue;
    // Only lines that are plain shell, and that may not fail.
    const lines = rule.recipe.filter((line) => !/^@?-|\$|\|\|/.test(line));
    check.recipe = lines.join("\n").replace(/^[@+]+/gm, "");
  }
  return checks;
}

/** Those that can be run with no argument. */
function justRecipes(text: string): Scripts {
  const recipes = text.matchAll(
    /^@?([\w-]+)((?:[^:\n"']|"[^"\n]*"|'[^'\n]*')*):(?!=)(.*(?:\n(?:[ \t].*|$))*)/gm,
  );
  const needsArgument = (parameters: string): boolean =>
    parameters.replace(/"[^"]*"|'[^']*'/g, "").split(/\s+/).some((it) => /^[+$]*[\w-]+$/.test(it));
  return new Map(
    [...recipes].filter(([, , parameters = ""]) => !needsArgument(parameters))
      .map(([, name = "", , body = ""]) => [name, body]),
  );
}
