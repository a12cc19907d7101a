// A real codebase with its own test suite: minimist, as npm ships it.
import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { exists, remove, writeAtomic } from "../../src/exec/system/files.ts";

const VERSION = "1.2.8";
const FOLDER = fileURLToPath(new URL(`../../.cache/minimist-${VERSION}`, import.meta.url));
const SOURCE = join(FOLDER, "package");
const NPM_ENV = {
  npm_config_cache: join(FOLDER, "npm"),
  npm_config_audit: "false",
  npm_config_fund: "false",
  npm_config_ignore_scripts: "true",
  npm_config_update_notifier: "false",
};

/** With this environment, `npm ci` works in a copy and needs no network. */
export const OFFLINE_NPM = { ...NPM_ENV, npm_config_offline: "true" };

/** Copies the package into `root`, with a lockfile. The first call on a machine fetches it from npm. */
export async function copyMinimist(root: string): Promise<void> {
  Deno.mkdirSync(FOLDER, { recursive: true });
  using guard = Deno.openSync(`${FOLDER}.lock`, { create: true, write: true });
  await guard.lock(true);
  if (!exists(SOURCE)) await fetchSource();
  cpSync(SOURCE, root, { recursive: true });
}

async function fetchSource(): Promise<void> {
  // Through a link, npm would write this machine's paths into the lockfile.
  const staging = join(Deno.realPathSync(FOLDER), "staging");
  const draft = join(staging, "source");
  remove(staging);
  await npmInstall(staging, `minimist@${VERSION}`);
  Deno.renameSync(join(staging, "node_modules/minimist"), draft);

  // Its own `npm test` also lints, measures coverage and asks the network for an audit.
  const manifest = JSON.parse(Deno.readTextFileSync(join(draft, "package.json")));
  const testsOnly = { scripts: { test: "tape 'test/**/*.js'" }, devDependencies: { tape: "5.6.3" } };
  writeAtomic(join(draft, "package.json"), JSON.stringify({ ...manifest, ...testsOnly }, null, "\t"));
  writeAtomic(join(draft, ".gitignore"), "node_modules\n");
  await npmInstall(draft);
  remove(join(draft, "node_modules"));
  Deno.renameSync(draft, SOURCE);
  remove(staging);
}

async function npmInstall(prefix: string, ...packages: string[]): Promise<void> {
  // Offline, npm finds a tarball in its cache only if the lockfile says where it came from.
  const args = ["install", "--prefix", prefix, "--omit-lockfile-registry-resolved=false", ...packages];
  const { success, stderr } = await new Deno.Command("npm", { args, env: NPM_ENV }).output();
  assert.ok(success, `npm ${args.join(" ")} failed: ${new TextDecoder().decode(stderr)}`);
}
