// Finds what other tools have left in a repository, and hands each find to its importer.
import { join, resolve } from "node:path";
import { describeError, HarnessError } from "../../core/error.ts";
import { exists } from "../../exec/system/files.ts";
import type { Project } from "../feature/project.ts";
import { checkpointImporter } from "./checkpoints.ts";
import { ctxImporter } from "./ctx_rules.ts";
import type { Imported, Importer } from "./importer.ts";
import { sddImporter } from "./sdd.ts";
import { workListImporter } from "./work_lists.ts";

/** A named path goes to the first that accepts it. */
const IMPORTERS: Importer[] = [
  sddImporter,
  ctxImporter,
  workListImporter,
  checkpointImporter,
];

/** `path` is a tool's own file or folder, or a folder to look in. By default that is the repository. */
export async function* importFrom(project: Project, path?: string): AsyncGenerator<Imported> {
  const start = path === undefined ? project.repository.root : resolve(path);
  const hint = `It takes ${IMPORTERS.map(({ usualPath }) => usualPath).join(", ")}`;
  if (!exists(start)) throw new HarnessError("usage", `There is no ${path}`, { hint });
  const named = path === undefined ? undefined : IMPORTERS.find((importer) => importer.accepts(start));
  if (named) return yield* await named.run(project, start);

  const found = IMPORTERS.flatMap((importer) =>
    (importer.find?.(start) ?? [join(start, importer.usualPath)].filter(exists)).map((path) => ({
      importer,
      path,
    }))
  );
  if (found.length === 0) throw new HarnessError("usage", `Nothing to import in ${path ?? start}`, { hint });
  // One that cannot be read does not keep the others out.
  const faults: HarnessError[] = [];
  for (const { importer, path } of found) {
    yield* await importer.run(project, path).catch((error: unknown) => {
      if (!(error instanceof HarnessError)) throw error;
      faults.push(error);
      return [];
    });
  }
  if (faults.length > 1) throw new HarnessError("usage", faults.map(describeError).join("\n"));
  if (faults[0]) throw faults[0];
}
