// Checks that imports point one way through the layers, and never in a circle.
import { join, relative } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { z } from "zod";
import { fail, ROOT, runDeno, sourceFiles } from "./project.ts";

/** From the top down. A file may import from its own layer and from those below. */
const LAYERS: Record<string, RegExp> = {
  script: /^scripts\//,
  entry: /^(?:mod|src\/main)\.ts$/,
  front: /^src\/fronts\//,
  engine: /^src\/engine\//,
  interop: /^src\/interop\//,
  view: /^src\/views\//,
  tool: /^src\/tools\//,
  agent: /^src\/agents\//,
  store: /^src\/store\//,
  exec: /^src\/exec\//,
  core: /^src\/core\//,
};

const IO_PACKAGE = /^(?:node:(?!path$|crypto$)|(?:Deno|commander|ink)$)/;
const EMBEDDED = /^templates\/|^node_modules\/|^deno\.json$/;

/** What each file imports: a project file by its path from the root, a package (or `Deno`) by its name. */
export type ImportGraph = ReadonlyMap<string, { files: string[]; packages: string[] }>;

export function importFaults(graph: ImportGraph): string[] {
  return [...[...graph.keys()].flatMap((file) => layerFaults(file, graph)), ...cycles(graph)];
}

function layerFaults(file: string, graph: ImportGraph): string[] {
  const names = Object.keys(LAYERS);
  const depthOf = (path: string): number => Object.values(LAYERS).findIndex((layer) => layer.test(path));
  const depth = depthOf(file);
  const layer = names[depth];
  if (!layer) return [`${file} is in no layer: add its folder to LAYERS in scripts/check_imports.ts`];
  if (layer === "script") return [];
  const { files = [], packages = [] } = graph.get(file) ?? {};
  const upward = files.filter((path) => !EMBEDDED.test(path) && (depthOf(path) < depth || !graph.has(path)));
  const io = layer === "core" ? packages.filter((name) => IO_PACKAGE.test(name)) : [];
  return [
    ...upward.map((path) => `${file} imports ${path}, which is outside the ${layer} layer and those below`),
    ...io.map((name) => `${file} uses ${name}, but the core does no IO`),
  ];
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
    dependencies: z.array(z.object({ specifier: z.string() })).default([]),
  })),
});

/** Deno's own reading of the imports, type-only and dynamic ones included. */
export async function readImportGraph(root: string): Promise<ImportGraph> {
  const sources = new Map(sourceFiles(root).map((file) => [pathToFileURL(join(root, file)).href, file]));
  const entry = Deno.makeTempFileSync({ suffix: ".ts" });
  Deno.writeTextFileSync(entry, [...sources.keys()].map((url) => `import "${url}";`).join("\n"));
  const args = ["info", "--json", "--config", join(root, "deno.json"), entry];
  const { success, stdout, stderr } = await runDeno(args).finally(() => Deno.removeSync(entry));
  if (!success) throw new Error(stderr);

  const modules = new Map(infoSchema.parse(JSON.parse(stdout)).modules.map((it) => [it.specifier, it]));
  return new Map([...sources].map(([url, file]) => {
    const module = modules.get(url);
    if (!module) throw new Error(`deno info does not list ${file}`);
    const specifiers = module.dependencies.map(({ specifier }) => specifier);
    const files = specifiers.filter((name) => name.startsWith("."))
      .map((name) => relative(root, fileURLToPath(new URL(name, url))));
    const packages = specifiers.filter((name) => !name.startsWith("."));
    if (/\bDeno\.\w/.test(Deno.readTextFileSync(join(root, file)))) packages.push("Deno");
    return [file, { files, packages }];
  }));
}

if (import.meta.main) {
  const faults = importFaults(await readImportGraph(ROOT));
  if (faults.length > 0) fail(faults.join("\n"));
}
