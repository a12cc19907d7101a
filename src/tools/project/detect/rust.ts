import type { ProjectFiles } from "./files.ts";
import { type Found, type InCi, inferred } from "./toolchain.ts";

/** Not a run of one crate or one kind of test, nor for another machine. */
const WHOLE_TEST =
  /^cargo test\b(?!.* (?:-p|-Z\S*|--(?:package|doc|lib|test|no-run|target|manifest-path|ignored))(?![\w-]))/;

export function rust(files: ProjectFiles, inCi: InCi): Found | undefined {
  if (!files.first("Cargo.toml")) return undefined;
  const stated = inCi(WHOLE_TEST);
  const missesMembers = stated && files.matching(/\/Cargo\.toml$/).length > 0 &&
    !/ --(?:workspace|all)(?!\S)/.test(stated.command);
  return {
    checks: { test: stated && !missesMembers ? stated : inferred("cargo test --workspace", "Cargo.toml") },
  };
}
