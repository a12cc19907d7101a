// The modules in which a Python project may keep a copy of its version.
import { ancestors, fileName, folderOf } from "../graph/paths.ts";
import { FOREIGN } from "../project/data.ts";

const MODULE = /\/(?:__init__|__about__|_{0,2}version_{0,2})\.py$/;
const NOT_SHIPPED = /(?:^|\/)(?:tests?|examples?|docs?|_vendor)\//;
const MANIFEST = /\/(?:pyproject\.toml|setup\.py|setup\.cfg)$/;

/** Those at the top of a package, which a namespace puts some folders down. `name` is the project's. */
export function versionModules(paths: readonly string[], name: string): string[] {
  const foldersOf = (files: string[]): Set<string> => new Set(files.map(folderOf));
  const packages = foldersOf(paths.filter((path) => fileName(path) === "__init__.py"));
  const otherProjects = foldersOf(paths.filter((path) => MANIFEST.test(path)));
  return paths.filter((path) => MODULE.test(path) && !FOREIGN.test(path)).filter((path) => {
    const folder = folderOf(path);
    const imported = folder.replace(/^src\//, "");
    // An old-style namespace has an __init__.py of its own, so only the name gives it away.
    if (!imported.includes("/") || imported.replace(/[/_]/g, "-") === name) return true;
    return !NOT_SHIPPED.test(path) &&
      !ancestors(folder).some((it) => otherProjects.has(it) || (it !== folder && packages.has(it)));
  });
}
