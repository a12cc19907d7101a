// Checks that imports point one way through the layers, never in a circle, and from a front through the Harness.
import { join, relative } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import $ from "dax";
import { z } from "zod";
import { fail, ROOT, sourceFiles } from "./project.ts";

/** From the top down. A file may import from its own layer and from those below. */
const LAYERS: Record<string, RegExp> = {
  script: /^scripts\//,
  entry: /^(?:mod|src\/main)\.ts$/,
  front: /^src\/fronts\//,
  engine: /^src\/engine\//,

  view: /^src\/views\//,
  tool: /^src\/tools\//,
  interop: /^src\/interop\//,
  agent: /^src\/agents\//,
  store: /^src\/store\//,
  exec: /^src\/exec\//,
  core: /^src\/core\//,
};

const IO_PACKAGE = /^(?:node:(?!path$|crypto$)|(?:Deno|commander|ink)$)/;
const STATE = /^src\/(?:store\/|engine\/feature\/(?:feature|project)\.ts$)/;
const EMBEDDED = /^templates\/|^node_modules\/|^deno\.json$/;

/** What each file imports: a project file by its path from the root, a package (or `Deno`) by its name. */
export type ImportGraph = ReadonlyMap<string, Imports>;

interface Imports {
  files: string[];
  /** Those of `files` from which it takes more than types. */
  code: string[];
  packages: string[];
}

export function importFaults(graph: ImportGraph): string[] {
  return [
    ...[...graph.keys()].flatMap((file) => layerFaults(file, graph)),
    ...doorFaults(graph),
    ...folderCycles(graph),
    ...cycles(graph),
  ];
}

function layerFaults(file: string, graph: ImportGraph): string[] {
  const names = Object.keys(LAYERS);
  const depthOf = (path: string): number => Object.values(LAYERS).findIndex((layer) => layer.test(path));
  const depth = depthOf(file);
  const layer = names[depth];
  if (!layer) return [`${file} is in none of the nine folders of src/`];
  if (layer === "script") return [];
  const { files = [], packages = [] } = graph.get(file) ?? {};
  const upward = files.filter((path) => !EMBEDDED.test(path) && (depthOf(path) < depth || !graph.has(path)));
  const io = layer === "core" ? packages.filter((name) => IO_PACKAGE.test(name)) : [];
  return [
    ...upward.map((path) => `${file} imports ${path}, which is outside the ${layer} layer and those below`),
    ...io.map((name) => `${file} uses ${name}, but the core does no IO`),
  ];
}

/** A front takes the engine's code from `engine/harness/` alone, and nothing from the store or another front. */
function doorFaults(graph: ImportGraph): string[] {
  const frontOf = (path: string): string | undefined => /^src\/fronts\/([^/]+)/.exec(path)?.[1];
  return [...graph].filter(([file]) => frontOf(file) || file === "mod.ts").flatMap((
    [file, { files, code }],
  ) =>
    files.flatMap((path) => {
      if (![undefined, "shared", frontOf(file)].includes(frontOf(path))) {
        return `${file} imports ${path}, of another front: compose them in src/main.ts`;
      }
      const isInner = STATE.test(path) || code.includes(path) && /^src\/engine\/(?!harness\/)/.test(path);
      return isInner ? `${file} imports ${path}: go through src/engine/harness/` : [];
    })
  );
}

/** Pairs of sibling folders that import each other, at any depth. */
function folderCycles(graph: ImportGraph): string[] {
  const edges = new Map<string, string>();
  for (const [file, { files }] of graph) {
    for (const path of files) {
      const [from, to] = [file.split("/"), path.split("/")];
      const fork = from.findIndex((name, index) => name !== to[index]) + 1;
      if (fork >= from.length || fork >= to.length) continue;
      edges.set(`${from.slice(0, fork).join("/")} and ${to.slice(0, fork).join("/")}`, `${file} → ${path}`);
    }
  }
  return [...edges].flatMap(([pair, example]) => {
    const reverse = pair.split(" and ").reverse().join(" and ");
    return pair < reverse && edges.has(reverse)
      ? `${pair} import each other: ${example}, ${edges.get(reverse)}`
      : [];
  });
}

function cycles(graph: ImportGraph): string[] {
  const found: string[] = [];
  const cleared = new Set<string>();
  function visit(file: string, trail: string[]): void {
    if (trail.includes(file)) {
      found.push(`Import cycle: ${[...trail.slice(trail.indexOf(file)), file].join(" → ")}`);
    } else if (!cleared.has(file)) {
      for (const next of graph.get(file)?.files ?? []) visit(next, [...trail, file]);
      cleared.add(file);
    }
  }
  for (const file of graph.keys()) visit(file, []);
  return found;
}

const infoSchema = z.object({
  modules: z.array(z.object({
    specifier: z.string(),
    dependencies: z.array(z.object({ specifier: z.string(), code: z.unknown().optional() })).default([]),
  })),
});

/** Deno's own reading of the imports, type-only and dynamic ones included. */
export async function readImportGraph(root: string): Promise<ImportGraph> {
  const sources = new Map(sourceFiles(root).map((file) => [pathToFileURL(join(root, file)).href, file]));
  const entry = Deno.makeTempFileSync({ suffix: ".ts" });
  Deno.writeTextFileSync(entry, [...sources.keys()].map((url) => `import "${url}";`).join("\n"));
  const info = await $`${Deno.execPath()} info --json --config ${join(root, "deno.json")} ${entry}`.json()
    .finally(() => Deno.removeSync(entry));

  const modules = new Map(infoSchema.parse(info).modules.map((it) => [it.specifier, it]));
  return new Map([...sources].map(([url, file]) => {
    const module = modules.get(url);
    if (!module) throw new Error(`deno info does not list ${file}`);
    const specifiers = module.dependencies.map(({ specifier }) => specifier);
    const pathsOf = (dependencies: { specifier: string }[]): string[] =>
      dependencies.filter(({ specifier }) => specifier.startsWith(".")).map(({ specifier }) =>
        relative(root, fileURLToPath(new URL(specifier, url)))
      );
    const [files, code] = [
      pathsOf(module.dependencies),
      pathsOf(module.dependencies.filter(({ code }) => code)),
    ];
    const packages = specifiers.filter((name) => !name.startsWith("."));
    if (/\bDeno\.\w/.test(Deno.readTextFileSync(join(root, file)))) packages.push("Deno");
    return [file, { files, code, packages }];
  }));
}

if (import.meta.main) {
  const faults = importFaults(await readImportGraph(ROOT));
  if (faults.length > 0) fail(faults.join("\n"));
}
