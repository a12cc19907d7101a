// Compares the graph's import edges with those of each language's own tools. Needs npm, and python3 with pip.
import { cpSync } from "node:fs";
import { join } from "node:path";
import { notice, print, table } from "../src/exec/system/output.ts";
import { formatNumber } from "../src/core/text.ts";
import type { Repository } from "../src/exec/git/repository.ts";
import { openGraph } from "../src/tools/graph/graph.ts";
import { installPackages, PACKAGES, packageSource, run, scratchRepository } from "./corpus.ts";
import { fail, ROOT } from "./project.ts";

const TARGET = 0.99;

/** `tsc --explainFiles` lists each file, and under it the files that import it. */
async function compilerEdges(modules: string, root: string): Promise<string[]> {
  const tsc = join(modules, "typescript/bin/tsc");
  let to = "";
  return (await run(["node", tsc, "--listFilesOnly", "--explainFiles"], root)).split("\n").flatMap((line) => {
    if (!line.startsWith(" ")) to = line;
    const from = /^\s+(?:Imported|Referenced) via .* from file '(.+?)'/.exec(line)?.[1];
    return from && from !== to && !to.startsWith("..") ? [`${from} -> ${to}`] : [];
  });
}

async function compare(name: string, repository: Repository, reference: string[]): Promise<string[]> {
  const graph = await openGraph(repository);
  const ours = new Set(graph.edges.filter(({ via }) => !via).map(({ from, to }) => `${from} -> ${to}`));
  const theirs = new Set(reference);
  for (const edge of ours.difference(theirs)) notice(`${name}: only in the graph: ${edge}`);
  for (const edge of theirs.difference(ours)) notice(`${name}: missed: ${edge}`);
  const shares = [ours, theirs].map(({ size }) => ours.intersection(theirs).size / size);
  if (!shares.every((share) => share >= TARGET)) Deno.exitCode = 1;
  const counts = [graph.files.size, theirs.size, ours.size].map(formatNumber);
  return [name, ...counts, ...shares.map((share) => `${(100 * share).toFixed(2)}%`)];
}

const rows = [["Codebase", "Files", "Reference edges", "Graph edges", "Precision", "Recall"]];
const modules = await installPackages();
for (const name of ["rxjs", "effect"] as const) {
  using repository = await packageSource(modules, name);
  rows.push(
    await compare(`${name} ${PACKAGES[name]}`, repository, await compilerEdges(modules, repository.root)),
  );
}
{
  const where = "import pip; print(pip.__version__); print(pip.__path__[0])";
  const [version, folder = ""] = (await run(["python3", "-c", where], ROOT)).split("\n");
  using repository = await scratchRepository((root) =>
    cpSync(folder, join(root, "pip"), { recursive: true, filter: (path) => !path.endsWith("__pycache__") })
  );
  const edges = await run(["python3", join(ROOT, "scripts/accuracy/python_imports.py")], repository.root);
  rows.push(await compare(`pip ${version}`, repository, edges.trim().split("\n")));
}
print(table(rows));
if (Deno.exitCode !== 0) fail(`Agreement is below ${100 * TARGET}%`);
