// A real codebase with its own test suite: minimist, as npm ships it.
import { cpSync } from "node:fs";
import { join } from "node:path";
import { remove, writeAtomic } from "../../src/exec/system/files.ts";
import { cached, npmInstall } from "./commands.ts";

const VERSION = "1.2.8";

/** Copies the package into `root`, with a lockfile. Returns the variables with which `npm ci` works offline. */
export async function copyMinimist(root: string): Promise<Record<string, string>> {
  const folder = await cached(`minimist-${VERSION}`, fetchSource);
  cpSync(join(folder, "package"), root, { recursive: true });
  return {
    npm_config_cache: join(folder, "npm"),
    npm_config_offline: "true",
    npm_config_audit: "false",
    npm_config_fund: "false",
    npm_config_ignore_scripts: "true",
    npm_config_update_notifier: "false",
  };
}

async function fetchSource(folder: string): Promise<void> {
  // Through a link, npm would write this machine's paths into the lockfile.
  const source = join(Deno.realPathSync(folder), "package");
  await npmInstall(folder, `minimist@${VERSION}`);
  Deno.renameSync(join(folder, "node_modules/minimist"), source);

  // Its own `npm test` also lints, measures coverage and asks the network for an audit.
  const manifest = JSON.parse(Deno.readTextFileSync(join(source, "package.json")));
  const testsOnly = { scripts: { test: "tape 'test/**/*.js'" }, devDependencies: { tape: "5.6.3" } };
  writeAtomic(join(source, "package.json"), JSON.stringify({ ...manifest, ...testsOnly }, null, "\t"));
  writeAtomic(join(source, ".gitignore"), "node_modules\n");
  // Offline, npm finds a tarball in its cache only if the lockfile says where it came from.
  await npmInstall(source, "--cache", join(folder, "npm"), "--omit-lockfile-registry-resolved=false");
  remove(join(source, "node_modules"));
}
