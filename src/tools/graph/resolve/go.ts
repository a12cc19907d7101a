// Go imports a folder, and the files of one package see each other. Both are narrowed here to the
// files that define a name which the importer mentions.
import { memoize } from "../../../core/memoize.ts";
import { fileName, folderOf, joinPath } from "../paths.ts";
import type { SourceFile } from "../source_file.ts";
import type { Dependency, Project, Resolver } from "./project.ts";

export function goResolver(project: Project): Resolver {
  const files = [...project.sources.values()].filter(({ language }) => language === "go").filter((
    { links },
  ) => !links.skipped);
  const byFolder = Map.groupBy(files, ({ path }) => folderOf(path));
  const modules = [...project.manifests].flatMap(([path, text]) => {
    const name = fileName(path) === "go.mod" && /^\s*module\s+"?([^\s"]+)/m.exec(text)?.[1];
    return name ? [{ name, folder: folderOf(path) }] : [];
  }).sort((a, b) => b.name.length - a.name.length);

  /** A type's methods may be spread over the package, and using the type depends on them all. */
  const definersIn = memoize((folder: string) => {
    const entries = (byFolder.get(folder) ?? []).flatMap((file) =>
      [...new Set(file.definitions.map(({ owner, name }) => owner ?? name))].map((name) => ({ name, file }))
    );
    return Map.groupBy(entries.filter(({ name }) => name !== "_" && name !== "init"), ({ name }) => name);
  });

  const usesOf = (file: SourceFile, folder: string, prefix: string, visible: Set<SourceFile>): Dependency[] =>
    (file.links.mentions ?? []).flatMap(([mention, line]) => {
      if (!mention.startsWith(prefix)) return [];
      const name = mention.slice(prefix.length);
      const definers = definersIn(folder).get(name)?.filter((definer) => visible.has(definer.file)) ?? [];
      return definers.map((definer) => ({ to: definer.file.path, line, names: [name] }));
    });

  const isTest = ({ path }: SourceFile): boolean => path.endsWith("_test.go");

  return (file) => {
    const imported = file.links.imports.flatMap(({ specifier, alias, line }) => {
      const module = modules.find(({ name }) => `${specifier}/`.startsWith(`${name}/`));
      if (!module) return [];
      const folder = joinPath(module.folder, `.${specifier.slice(module.name.length)}`);
      const members = byFolder.get(folder)?.filter((each) =>
        !isTest(each) && each.links.package !== "main"
      ) ?? [];
      const prefix = alias === "." ? "" : `${alias ?? members[0]?.links.package}.`;
      const used = usesOf(file, folder, prefix, new Set(members));
      return used.length > 0
        ? used.map((use) => ({ ...use, line }))
        : members.map(({ path }) => ({ to: path, line }));
    });
    const folder = folderOf(file.path);
    const siblings = byFolder.get(folder)?.filter((each) =>
      each.links.package === file.links.package && (isTest(file) || !isTest(each))
    );
    return [...imported, ...usesOf(file, folder, "", new Set(siblings))];
  };
}
