import type { ProjectFiles } from "./files.ts";
import { type Found, type InCi, inferred } from "./toolchain.ts";

export function go(files: ProjectFiles, inCi: InCi): Found | undefined {
  if (!files.first("go.mod")) return undefined;
  return {
    checks: {
      test: inCi(/^go test (?!.*-(?:bench|fuzz|run)\b).*\.\/\.\.\./) ?? inferred("go test ./...", "go.mod"),
      lint: inCi(/^go vet\b/) ?? inferred("go vet ./...", "go.mod"),
    },
  };
}
