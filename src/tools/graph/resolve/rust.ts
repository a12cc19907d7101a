// Builds each crate's module tree from its `mod` lines, then walks `use` paths down it.
import { parse as parseToml, TomlError } from "smol-toml";
import { z } from "zod";
import type { Import } from "../outline.ts";
import { fileName, folderOf, joinPath } from "../paths.ts";
import type { Dependency, Project, Resolver } from "./project.ts";

interface Module {
  file: string;
  parent?: Module;
  children: Map<string, Module>;
}

const cargoSchema = z.object({
  package: z.object({ name: z.string() }),
  lib: z.object({ name: z.string().optional(), path: z.string().optional() }).optional(),
});

export function rustResolver(project: Project): Resolver {
  const files = [...project.sources.values()].filter(({ language }) => language === "rust");
  const modules = new Map<string, Module>(
    files.map(({ path }) => [path, { file: path, children: new Map() }]),
  );
  const crates = new Map(libraries(project).map(({ name, root }) => [name, modules.get(root)]));

  const moduleOf = (file: string, scope: string[] = []): Module | undefined =>
    scope.reduce((parent, name) => {
      const inline = parent?.children.get(name) ?? { file, parent, children: new Map() };
      parent?.children.set(name, inline);
      return inline;
    }, modules.get(file));

  for (const { path, links } of files) {
    for (const each of links.imports) {
      const child = each.declares && modules.get(declaredFile(project, path, each) ?? "");
      const parent = moduleOf(path, each.scope);
      if (!child || !parent || lineage(parent).includes(child)) continue;
      child.parent ??= parent;
      parent.children.set(each.declares ?? "", child);
    }
  }

  const resolveUse = (file: string, { specifier, line, scope, offers }: Import): Dependency[] => {
    const [first = "", ...rest] = specifier.split("::");
    const here = moduleOf(file, scope);
    const keywords = new Map([["crate", lineage(here).at(-1)], ["self", here], ["super", here?.parent]]);
    let at = keywords.get(first) ?? here?.children.get(first) ?? crates.get(first);
    for (const segment of rest) {
      const next = segment === "super" ? at?.parent : at?.children.get(segment);
      if (at && !next) return [{ to: at.file, line, names: [segment], offers }];
      at = next;
    }
    return at ? [{ to: at.file, line, names: ["*"], offers }] : [];
  };

  return ({ path, links }) =>
    links.imports.flatMap((each) => {
      if (!each.declares) return resolveUse(path, each);
      const to = declaredFile(project, path, each);
      return to ? [{ to, line: each.line }] : [];
    });
}

function declaredFile(
  project: Project,
  file: string,
  { specifier, declares, scope = [] }: Import,
): string | undefined {
  const folder = folderOf(file);
  const own = file.replace(/\.rs$/, "");
  if (specifier && scope.length === 0) return [joinPath(folder, specifier)].find(project.has);
  // Other crate roots, such as tests/api.rs, also keep their modules beside them.
  const bases = ["lib.rs", "main.rs", "mod.rs"].includes(fileName(file)) ? [folder] : [own, folder];
  const names = specifier ? [specifier] : [`${declares}.rs`, `${declares}/mod.rs`];
  return bases.flatMap((base) => names.map((name) => joinPath(base, ...scope, name))).find(project.has);
}

function lineage(module: Module | undefined): Module[] {
  return module ? [module, ...lineage(module.parent)] : [];
}

function libraries({ manifests }: Project): { name: string; root: string }[] {
  return [...manifests].filter(([path]) => fileName(path) === "Cargo.toml").flatMap(([path, text]) => {
    try {
      const cargo = cargoSchema.safeParse(parseToml(text)).data;
      if (!cargo) return [];
      const name = (cargo.lib?.name ?? cargo.package.name).replaceAll("-", "_");
      return [{ name, root: joinPath(folderOf(path), cargo.lib?.path ?? "src/lib.rs") }];
    } catch (error) {
      if (error instanceof TomlError) return [];
      throw error;
    }
  });
}
