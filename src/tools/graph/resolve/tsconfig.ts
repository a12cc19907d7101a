// The settings of tsconfig.json and jsconfig.json that decide where an import leads.
import { z } from "zod";
import { memoize } from "../../../core/memoize.ts";
import { ancestors, fileName, folderOf, isInside, joinPath } from "../paths.ts";
import { mappedTargets, Packages } from "./packages.ts";
import { firstFound, type Project, readJsonManifest } from "./project.ts";

const path = z.string().optional().catch(undefined);
const schema = z.object({
  extends: z.union([z.string().transform((one) => [one]), z.array(z.string())]).catch([]),
  references: z.array(z.object({ path: z.string() })).catch([]),
  compilerOptions: z.object({
    baseUrl: path,
    outDir: path,
    rootDir: path,
    rootDirs: z.array(z.string()).optional().catch(undefined),
    paths: z.record(z.string(), z.array(z.string())).optional().catch(undefined),
  }).catch({}),
});

const CONFIG_DIR = "${configDir}";
/** SvelteKit generates this config, which is ignored and so is never read. */
const SVELTE_KIT = {
  config: ".svelte-kit/tsconfig.json",
  patterns: { "$lib": ["src/lib"], "$lib/*": ["src/lib/*"] },
};

/** Folders are relative to the repository. */
export interface CompilerOptions {
  baseUrl?: string;
  outDir?: string;
  rootDir?: string;
  rootDirs?: string[];
  paths?: { folder: string; configDir: string; patterns: Record<string, string[]> };
}

/** The files that the project's configs extend, and that are not among its manifests yet. */
export function unreadConfigs(project: Project): string[] {
  const extending = [...project.manifests].filter(([, text]) => text.includes('"extends"'))
    .filter(([file]) => fileName(file) !== "package.json");
  if (extending.length === 0) return [];
  const packages = new Packages(project);
  const parents = extending.flatMap(([file]) =>
    (readJsonManifest(project, file, schema)?.extends ?? [])
      .flatMap((name) => parentConfig(project, packages, name, folderOf(file)) ?? [])
  );
  return [...new Set(parents)].filter((file) => !project.manifests.has(file));
}

function locate(project: Project, target: string): string | undefined {
  return [target, `${target}.json`, joinPath(target, "tsconfig.json")].find((each) => project.has(each));
}

/** `configDir` is the folder of the config in use, which extends the one that has `path`. */
function pathFrom(folder: string, configDir: string, path: string): string {
  return path.startsWith(CONFIG_DIR)
    ? joinPath(configDir, path.replace(CONFIG_DIR, "."))
    : joinPath(folder, path);
}

function parentConfig(
  project: Project,
  packages: Packages,
  name: string,
  folder: string,
): string | undefined {
  const linked = name.replace(/^.*\bnode_modules\//, "");
  if (linked.startsWith(".")) return locate(project, joinPath(folder, name));
  const found = packages.named(linked, folder);
  if (!found) return undefined;
  const { owner, subpath } = found;
  const entries = [...mappedTargets(owner, subpath), subpath === "." ? owner.tsconfig ?? subpath : subpath];
  return firstFound(
    entries.filter((entry) => !/\.[cm]?[jt]s$/.test(entry)),
    (entry) => locate(project, joinPath(owner.folder, entry)),
  );
}

/** Returns the options that govern a folder. */
export function compilerOptionsFinder(
  project: Project,
  packages: Packages,
): (folder: string) => CompilerOptions {
  const load = (file: string | undefined, within: string[]): CompilerOptions => {
    const config = file && !within.includes(file) && readJsonManifest(project, file, schema);
    if (!config) return {};
    const [folder, configDir] = [folderOf(file), folderOf(within[0] ?? file)];
    const here = (relative: string): string => pathFrom(folder, configDir, relative);
    // Vite and Nx keep the real options in referenced configs beside an empty one.
    const siblings = config.references.map(({ path }) => locate(project, here(path)))
      .filter((each) => each !== undefined && folderOf(each) === folder).reverse();
    const parents = config.extends.map((name) => parentConfig(project, packages, name, folder));
    const { paths, rootDirs, ...folders } = config.compilerOptions;
    return Object.assign(
      {},
      config.extends.some((name) => name.endsWith(SVELTE_KIT.config)) &&
        { paths: { folder, configDir, patterns: SVELTE_KIT.patterns } },
      ...[...siblings, ...parents].map((other) => load(other, [...within, file])),
      ...Object.entries(folders).map(([key, value]) => value !== undefined && { [key]: here(value) }),
      rootDirs && { rootDirs: rootDirs.map(here) },
      paths && { paths: { folder, configDir, patterns: paths } },
    );
  };

  const loadOnce = memoize((file: string | undefined) => load(file, []));
  return memoize((folder) =>
    loadOnce(
      firstFound(ancestors(folder), (each) =>
        ["tsconfig.json", "jsconfig.json", "tsconfig.base.json"].map((name) =>
          joinPath(each, name)
        )
          .find((file) => project.manifests.has(file))),
    )
  );
}

/** Where `paths` and `baseUrl` send a specifier that is not relative, in the order to try. */
export function mappedPaths({ paths, baseUrl }: CompilerOptions, specifier: string): string[] {
  const fallback = baseUrl === undefined ? [] : [joinPath(baseUrl, specifier)];
  if (!paths) return fallback;
  const [best] = Object.entries(paths.patterns).flatMap(([pattern, targets]) => {
    const [prefix = "", suffix] = pattern.split("*");
    if (suffix === undefined) return pattern === specifier ? [{ weight: Infinity, targets }] : [];
    if (!specifier.startsWith(prefix) || !specifier.slice(prefix.length).endsWith(suffix)) return [];
    const star = specifier.slice(prefix.length, specifier.length - suffix.length);
    return [{ weight: prefix.length, targets: targets.map((target) => target.replace("*", () => star)) }];
  }).sort((a, b) => b.weight - a.weight);
  const mapped = best?.targets.map((target) => pathFrom(baseUrl ?? paths.folder, paths.configDir, target));
  return [...mapped ?? [], ...fallback];
}

/** The same path under each of `rootDirs`, which the compiler lays over one another. */
export function overlaidPaths({ rootDirs = [] }: CompilerOptions, path: string): string[] {
  const root = rootDirs.filter((each) => isInside(path, each)).sort((a, b) => b.length - a.length)[0];
  return root === undefined ? [] : rootDirs.map((other) => joinPath(other, `./${path.slice(root.length)}`));
}
