// Composer projects.
import { at, table } from "../data.ts";
import type { ProjectFiles } from "./files.ts";
import { scriptChecks, scriptsIn } from "./scripts.ts";
import { type Found, inferred } from "./toolchain.ts";

const MANIFEST = "composer.json";

export function php(files: ProjectFiles): Found | undefined {
  const manifest = files.data(MANIFEST);
  const requires = (name: string): unknown =>
    at(manifest, "require-dev", name) ?? at(manifest, "require", name);
  const settings = (pattern: RegExp): string | undefined => files.matching(pattern)[0];
  // Composer would end a script after five minutes.
  const runner = "composer run-script --timeout=0";
  const checks = scriptChecks(scriptsIn(table.parse(at(manifest, "scripts"))), runner, MANIFEST);
  if (requires("pestphp/pest")) checks.test ??= inferred("vendor/bin/pest", MANIFEST);
  if (manifest) {
    checks.test ??= inferred("vendor/bin/phpunit", settings(/^phpunit(?:\.dist)?\.xml(?:\.dist)?$/));
  }
  if (requires("phpunit/phpunit") && files.first("tests/")) {
    checks.test ??= inferred("vendor/bin/phpunit tests", MANIFEST);
  }
  if (requires("phpstan/phpstan") || requires("larastan/larastan")) {
    checks.typecheck ??= inferred(
      "vendor/bin/phpstan analyse",
      settings(/^phpstan(?:\.dist)?\.neon(?:\.dist)?$/),
    );
  }
  // A library in another language may have the file only so that Packagist lists it.
  if (!Object.values(checks).some(Boolean)) return undefined;
  return { checks, setup: inferred("composer install --no-interaction", MANIFEST) };
}
