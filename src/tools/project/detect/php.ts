// Composer projects.
import { join } from "node:path/posix";
import { shellWord } from "../../../core/text.ts";
import { folderOf } from "../../graph/paths.ts";
import { at, table } from "../data.ts";
import type { ProjectFiles } from "./files.ts";
import { scriptChecks, scriptsIn } from "./scripts.ts";
import { type Found, inferred } from "./toolchain.ts";

const MANIFEST = "composer.json";
const INSTALL = "composer install --no-interaction";
/** Laravel starts only with a key. `workspace.copy` may have brought the user's. */
const LARAVEL = "(test -e .env || (cp .env.example .env && php artisan key:generate))";

export function php(files: ProjectFiles): Found | undefined {
  const manifest = files.data(MANIFEST);
  const requires = (name: string): unknown =>
    at(manifest, "require-dev", name) ?? at(manifest, "require", name);
  const settings = (pattern: RegExp): string | undefined => files.matching(pattern)[0];
  // Composer would end a script after five minutes.
  const runner = "composer run-script --timeout=0";
  const scripts = scriptsIn(table.parse(at(manifest, "scripts")));
  const checks = scriptChecks(scripts, runner, MANIFEST);
  const bin = (name: string): string => {
    const config = (key: string) => at(manifest, "config", key);
    return shellWord(join(String(config("bin-dir") ?? `${config("vendor-dir") ?? "vendor"}/bin`), name));
  };
  const isBridged = requires("symfony/phpunit-bridge") && !requires("phpunit/phpunit");
  const phpunit = isBridged ? files.first("bin/phpunit") ?? bin("simple-phpunit") : bin("phpunit");
  if (requires("pestphp/pest")) checks.test ??= inferred(bin("pest"), MANIFEST);
  if (manifest) checks.test ??= inferred(phpunit, settings(/^phpunit(?:\.dist)?\.xml(?:\.dist)?$/));
  if (requires("phpunit/phpunit") && files.first("tests/")) {
    checks.test ??= inferred(`${phpunit} tests`, MANIFEST);
  }
  if (requires("phpstan/phpstan") || requires("larastan/larastan")) {
    const source = settings(/^phpstan(?:\.dist)?\.neon(?:\.dist)?$/);
    checks.typecheck ??= inferred(`${bin("phpstan")} analyse`, source);
  }
  // A library in another language may have the file only so that Packagist lists it.
  if (!Object.values(checks).some(Boolean)) return undefined;
  // A project may keep each tool apart, with a manifest of its own.
  const used = Object.values(checks).map((it) => scripts.get(it?.command.split(" ").at(-1) ?? "")).join();
  const tools = files.matching(/\/composer\.json$/).map(folderOf).filter((it) =>
    used.includes(`${it}/vendor/`)
  );
  const steps = [INSTALL, ...tools.map((folder) => `${INSTALL} --working-dir=${shellWord(folder)}`)];
  if (files.first("artisan") && files.first(".env", ".env.example") === ".env.example") steps.push(LARAVEL);
  return { checks, setup: inferred(steps.join(" && "), MANIFEST) };
}
