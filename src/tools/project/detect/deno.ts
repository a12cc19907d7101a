import { at, table } from "../data.ts";
import type { ProjectFiles } from "./files.ts";
import { scriptChecks, scriptsIn } from "./scripts.ts";
import { type Found, type InCi, inferred } from "./toolchain.ts";

export function deno(files: ProjectFiles, inCi: InCi): Found | undefined {
  const manifest = files.first("deno.json", "deno.jsonc");
  if (!manifest) return undefined;
  const checks = scriptChecks(
    scriptsIn(table.parse(at(files.data(manifest), "tasks"))),
    "deno task",
    manifest,
  );
  checks.test ??= inCi(/^deno test\b/) ?? inferred("deno test -A", manifest);
  checks.lint ??= inCi(/^deno lint\b/);
  return { checks };
}
