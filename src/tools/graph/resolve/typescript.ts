// Resolves imports as the TypeScript compiler does, with workspace packages led back to their source.
import { memoize } from "../../../core/memoize.ts";
import { folderOf, isInside, joinPath } from "../paths.ts";
import { importMapTarget, mainFiles, mappedTargets, type Package, Packages } from "./packages.ts";
import { type Dependency, firstFound, type Project, type Resolver } from "./project.ts";
import { compilerOptionsFinder, mappedPaths, overlaidPaths } from "./tsconfig.ts";

const EXTENSIONS = [".ts", ".tsx", ".d.ts", ".js", ".jsx", ".json"];

/** An import names the compiled file, and means the source that it comes from. */
const SOURCES_OF: Record<string, string[]> = {
  ".ts": [".ts", ".tsx", ".d.ts"],
  ".js": [".ts", ".tsx", ".d.ts", ".js", ".jsx"],
  ".jsx": [".tsx", ".ts", ".d.ts", ".jsx", ".js"],
  ".mjs": [".mts", ".d.mts", ".mjs"],
  ".cjs": [".cts", ".d.cts", ".cjs"],
};
const BUILD_FOLDER = /^(\.\/)?(dist|build|lib|out)\/((esm?|cjs|dts|types|src)\/)?/;

export function typescriptResolver(project: Project): Resolver {
  const packages = new Packages(project);
  const optionsFor = compilerOptionsFinder(project, packages);

  const withExtension = (stem: string, extensions: string[]): string | undefined =>
    firstFound(extensions, (extension) => project.has(stem + extension) ? stem + extension : undefined);

  const asFile = (path: string): string | undefined => {
    const dot = path.lastIndexOf(".");
    const sources = SOURCES_OF[path.slice(dot)];
    return (sources && withExtension(path.slice(0, dot), sources)) ?? withExtension(path, EXTENSIONS) ??
      (project.has(path) ? path : undefined);
  };

  const asIndex = (folder: string): string | undefined =>
    withExtension(joinPath(folder, "index"), EXTENSIONS);

  /** A package's entries name its build output, which is seldom in git. */
  const asEntry = ({ folder }: Package, entry: string): string | undefined => {
    const path = joinPath(folder, entry);
    const { outDir, rootDir = joinPath(folder, "src") } = optionsFor(folder);
    const sources = [
      ...outDir && isInside(path, outDir) ? [joinPath(rootDir, path.slice(outDir.length + 1))] : [],
      joinPath(folder, entry.replace(BUILD_FOLDER, "src/")),
    ].map((source) => source.replace(/(\.d)?\.[cm]?[jt]s$/, ""));
    return firstFound([path, ...sources], (each) => asFile(each) ?? asIndex(each));
  };

  const asFolder = (folder: string): string | undefined =>
    firstFound(
      packages.at(folder),
      (owner) => firstFound(mainFiles(owner), (entry) => asEntry(owner, entry)),
    ) ??
      asIndex(folder);

  const asPath = memoize((path: string) => asFile(path) ?? asFolder(path));

  const asPackage = (specifier: string, folder: string): string | undefined => {
    const found = specifier.startsWith("#")
      ? { owner: packages.around(folder).find(({ isDeno }) => !isDeno), subpath: specifier }
      : packages.named(specifier, folder);
    const owner = found?.owner;
    if (!owner) return undefined;
    const { subpath } = found;
    const plain = subpath === "." ? [...mainFiles(owner), "index", "src"] : [subpath, `src/${subpath}`];
    return firstFound([...mappedTargets(owner, subpath), ...plain], (entry) => asEntry(owner, entry));
  };

  const resolve = (specifier: string, folder: string): string | undefined => {
    if (/^\.\.?(\/|$)/.test(specifier)) {
      const path = joinPath(folder, specifier);
      if (/(^|\/)\.{0,2}$/.test(specifier)) return asFolder(path);
      return asPath(path) ?? firstFound(overlaidPaths(optionsFor(folder), path), asPath);
    }
    const mapped = packages.around(folder).flatMap((each) => importMapTarget(each, specifier) ?? []);
    return firstFound([...mappedPaths(optionsFor(folder), specifier), ...mapped], asPath) ??
      asPackage(specifier, folder);
  };

  // Bundlers allow a query, as in `./icon.svg?raw`.
  const resolverIn = memoize((folder: string) =>
    memoize((specifier: string) => resolve(specifier.replace(/\?.*/, ""), folder))
  );
  return (file) => {
    const resolveHere = resolverIn(folderOf(file.path));
    const found: Dependency[] = [];
    for (const { specifier, line, names, offers } of file.links.imports) {
      const to = resolveHere(specifier);
      if (to !== undefined) found.push({ to, line, names, offers });
    }
    return found;
  };
}
