// Resolves type names by the packages that files declare, wherever the build keeps their folders.
import type { SourceFile } from "../source_file.ts";
import { type Dependency, firstFound, type Project, type Resolver } from "./project.ts";

export function javaResolver(project: Project): Resolver {
  const types = [...project.sources.values()].filter(({ language }) => language === "java").flatMap((file) =>
    file.definitions.filter(({ owner }) => owner === undefined)
      .map(({ name }) => ({ fullName: qualify(file.links.package, name), name, path: file.path }))
  );
  const byFullName = Map.groupBy(types, ({ fullName }) => fullName);

  /** `a.B`, a nested `a.B.C` and a static `a.B.max` all lead to the file of `a.B`. */
  const find = (fullName: string, from: SourceFile, line: number): Dependency | undefined => {
    // Two modules may hold a class of the same name; the importer's own comes first.
    const [type] =
      byFullName.get(fullName)?.toSorted((a, b) => shared(b.path, from.path) - shared(a.path, from.path)) ??
        [];
    if (type) return { to: type.path, line, names: [type.name] };
    const outer = fullName.slice(0, Math.max(fullName.lastIndexOf("."), 0));
    return outer.includes(".") ? find(outer, from, line) : undefined;
  };

  return (file) => {
    const { imports, mentions = [] } = file.links;
    const named = new Set(
      imports.filter(({ names }) => !names).map(({ specifier }) => specifier.split(".").at(-1)),
    );
    const open = [
      file.links.package,
      ...imports.filter(({ names }) => names).map(({ specifier }) => specifier),
    ];
    const declared = new Set(file.definitions.map(({ name }) => name));
    return [
      ...imports.map(({ specifier, line }) => find(specifier, file, line)),
      ...mentions.filter(([name]) => !named.has(name) && !declared.has(name)).map(([name, line]) =>
        name.includes(".")
          ? find(name, file, line)
          : firstFound(open, (each) => find(qualify(each, name), file, line))
      ),
    ].filter((dependency) => dependency !== undefined);
  };
}

function qualify(packageName: string | undefined, name: string): string {
  return packageName ? `${packageName}.${name}` : name;
}

function shared(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}
