// The npm and Deno packages that live in the repository, and the files that they offer.
import { type Package as ExportsSource, resolve as resolveExports } from "resolve.exports";
import { z } from "zod";
import { memoize } from "../../../core/memoize.ts";
import { ancestors, fileName, folderOf, joinPath } from "../paths.ts";
import { type Project, readJsonManifest } from "./project.ts";

const text = z.string().optional().catch(undefined);
const table = z.record(z.string(), z.unknown()).optional().catch(undefined);
const schema = z.object({
  name: text,
  source: text,
  types: text,
  typings: text,
  module: text,
  main: text,
  tsconfig: text,
  exports: z.unknown().optional(),
  imports: table,
  dependencies: table,
  devDependencies: table,
  workspaces: z.unknown().optional(),
  workspace: z.unknown().optional(),
});

export type Package = z.infer<typeof schema> & { folder: string; isDeno: boolean };

const CONDITION_SETS = [["source", "import"], ["types", "import"], ["import", "node"], ["require", "node"]];

export class Packages {
  readonly #project: Project;
  readonly #byFolder: Map<string, Package[]>;
  readonly #byName: Map<string | undefined, Package[]>;

  constructor(project: Project) {
    const all = [...project.manifests.keys()].flatMap((path) => {
      const name = fileName(path);
      const manifest = /^(package\.json|deno\.jsonc?)$/.test(name) && readJsonManifest(project, path, schema);
      return manifest ? [{ ...manifest, folder: folderOf(path), isDeno: name !== "package.json" }] : [];
    });
    this.#project = project;
    this.#byFolder = Map.groupBy(all, ({ folder }) => folder);
    this.#byName = Map.groupBy(all.sort((a, b) => a.folder.length - b.folder.length), ({ name }) => name);
  }

  at(folder: string): Package[] {
    return this.#byFolder.get(folder) ?? [];
  }

  /** The packages that hold the folder, nearest first. */
  readonly around = memoize((folder: string): Package[] =>
    ancestors(folder).flatMap((each) => this.at(each))
  );

  /** The package that a bare specifier names, if code in `folder` would get it from this repository. */
  named(specifier: string, folder: string): { owner: Package; subpath: string } | undefined {
    const name = specifier.split("/", specifier.startsWith("@") ? 2 : 1).join("/");
    const owner = this.#byName.get(name)?.find((candidate) => this.#isLinked(candidate, name, folder));
    return owner && { owner, subpath: `.${specifier.slice(name.length)}` };
  }

  #isLinked(candidate: Package, name: string, folder: string): boolean {
    const around = this.around(folder);
    const isWorkspaceRoot = (each: Package): boolean =>
      Boolean(each.workspaces ?? each.workspace) ||
      this.#project.has(joinPath(each.folder, "pnpm-workspace.yaml"));
    const range = (each: Package): string =>
      String(each.dependencies?.[name] ?? each.devDependencies?.[name]);
    if (around.includes(candidate) || around.some((each) => /^(workspace|file|link):/.test(range(each)))) {
      return true;
    }
    // A test's fixture may bear the name of a real dependency.
    if (/(^|\/)(__)?(fixtures?|mocks?)(__)?\//.test(candidate.folder)) return false;
    return this.around(candidate.folder).some((each) => around.includes(each) && isWorkspaceRoot(each));
  }
}

export function mainFiles({ source, types, typings, module, main }: Package): string[] {
  return [source, types, typings, module, main].filter((entry) => entry !== undefined);
}

/** What `exports` offers for a `./subpath`, or `imports` for a `#name`, under any usual conditions. */
export function mappedTargets({ name = "", exports, imports }: Package, entry: string): string[] {
  return CONDITION_SETS.flatMap((conditions) => {
    try {
      return resolveExports({ name, exports, imports } as ExportsSource, entry, {
        conditions,
        unsafe: true,
      }) ?? [];
    } catch {
      // The library throws for an entry that the map does not list.
      return [];
    }
  });
}

/** Where a deno.json's import map sends a specifier, if that is in the repository. */
export function importMapTarget(
  { imports = {}, isDeno, folder }: Package,
  specifier: string,
): string | undefined {
  if (!isDeno) return undefined;
  const [key] = Object.keys(imports)
    .filter((each) => each === specifier || (each.endsWith("/") && specifier.startsWith(each)))
    .sort((a, b) => b.length - a.length);
  if (key === undefined || !String(imports[key]).startsWith(".")) return undefined;
  return joinPath(folder, imports[key] + specifier.slice(key.length));
}
