// Resolves imports as Python does, with the folders that a project usually has on `sys.path`.
import { memoize } from "../../../core/memoize.ts";
import { ancestors, folderOf, joinPath } from "../paths.ts";
import { type Dependency, type Project, type Resolver } from "./project.ts";

const PROJECT_FILES = ["pyproject.toml", "setup.py", "setup.cfg"];

export function pythonResolver(project: Project): Resolver {
  const moduleAt = (path: string): string | undefined =>
    [joinPath(path, "__init__.py"), `${path}.py`, joinPath(path, "__init__.pyi"), `${path}.pyi`].find(
      project.has,
    );
  const isPackage = (folder: string): boolean => project.has(joinPath(folder, "__init__.py"));
  const isProject = (folder: string): boolean =>
    PROJECT_FILES.some((name) => project.has(joinPath(folder, name)));
  const withSrc = (folder: string): string[] => [folder, joinPath(folder, "src")];

  const files = [...project.sources.values()].filter(({ language }) => language === "python");
  const folders = new Set(files.map(({ path }) => folderOf(path)));
  const withCode = new Set([...folders].flatMap(ancestors));
  const installed = [...withCode].filter(isProject).flatMap(withSrc);

  // A package's own folder is never on the path: there, `import json` is not its json.py.
  const rootsFor = memoize((folder: string): string[] => {
    const outside = ancestors(folder).filter((each) => each === "" || !ancestors(each).some(isPackage));
    return [...new Set([...outside.flatMap(withSrc), ...installed])];
  });

  /** The path of a module, less its extension. */
  const locate = (specifier: string, folder: string): string | undefined => {
    const level = specifier.search(/[^.]|$/);
    const parts = specifier.slice(level).split(".");
    if (level > 0) return joinPath(folder, "../".repeat(level - 1), ...parts);
    const top = parts[0] ?? "";
    const roots = rootsFor(folder);
    // A folder without __init__.py is a namespace package, and gives way to a regular one.
    const root = roots.find((each) => moduleAt(joinPath(each, top))) ??
      roots.find((each) => withCode.has(joinPath(each, ...parts)) || moduleAt(joinPath(each, ...parts)));
    return root === undefined ? undefined : joinPath(root, ...parts);
  };

  return (file) =>
    file.links.imports.flatMap(({ specifier, line, names, offers }): Dependency[] => {
      const path = locate(specifier, folderOf(file.path));
      if (path === undefined) return [];
      const module = moduleAt(path);
      if (!names) return module ? [{ to: module, line, names: ["*"] }] : [];
      return names.flatMap((name, index) => {
        const submodule = moduleAt(joinPath(path, name));
        const to = submodule ?? module;
        return to
          ? [{ to, line, names: [submodule ? "*" : name], offers: offers?.slice(index, index + 1) }]
          : [];
      });
    });
}
