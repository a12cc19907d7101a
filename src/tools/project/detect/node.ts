import { at, table } from "../data.ts";
import type { ProjectFiles } from "./files.ts";
import { onlyChecks, scriptChecks, type Scripts, scriptsIn } from "./scripts.ts";
import { type Command, type Found, type InCi, inferred } from "./toolchain.ts";

const MANIFEST = "package.json";
const STARTS_MEMBERS = /\b(?:turbo|nx|lerna|workspaces)\b|\s(?:-r|-ws|--recursive|--filter)\b/;
const FROZEN = "install --frozen-lockfile";

/** How each package manager installs with one of its lockfiles, and without writing one. */
const MANAGERS = {
  pnpm: { lockfiles: ["pnpm-lock.yaml"], locked: FROZEN, bare: "install --no-lockfile" },
  yarn: { lockfiles: ["yarn.lock"], locked: FROZEN, bare: "install --no-lockfile" },
  bun: { lockfiles: ["bun.lock", "bun.lockb"], locked: FROZEN, bare: "install --no-save" },
  npm: {
    lockfiles: ["package-lock.json", "npm-shrinkwrap.json"],
    locked: "ci",
    bare: "install --no-package-lock",
  },
};
type Manager = keyof typeof MANAGERS;

export function node(files: ProjectFiles, inCi: InCi): Found | undefined {
  const manifest = files.data(MANIFEST);
  if (!manifest) return undefined;
  const managers = Object.keys(MANAGERS) as Manager[];
  const manager = managers.find((name) => declaredManager(manifest).startsWith(`${name}@`)) ??
    managers.find((name) => files.first(...MANAGERS[name].lockfiles)) ?? "npm";
  const scripts = scriptsOf(manifest);
  const checks = scriptChecks(scripts, `${manager} run`, MANIFEST);
  if (checks.test?.command === "npm run test") checks.test.command = "npm test";
  // Angular's runner watches unless it is told not to.
  if (checks.test?.command.endsWith(" test") && /^ng test(?!.*watch)/.test(scripts.get("test") ?? "")) {
    checks.test.command += `${manager === "npm" ? " --" : ""} --watch=false`;
  }
  checks.test ??= membersTests(files, manifest, manager);
  // Members often import one another's build output.
  const isBuilt = STARTS_MEMBERS.test(scripts.get("build") ?? "") && !scripts.has("pretest") &&
    inCi(/^(?:npm|pnpm|yarn|bun) (?:run )?build$/);
  if (checks.test && isBuilt && onlyChecks(scripts.get("build") ?? "")) {
    checks.test.command = `${manager} run build && ${checks.test.command}`;
  }
  // One that only starts the members' linters rewrites whatever they do.
  if (STARTS_MEMBERS.test(scripts.get("lint") ?? "") && !membersOnlyCheck(files, "lint")) delete checks.lint;
  const hasPackages = files.first("pnpm-workspace.yaml") ||
    ["dependencies", "devDependencies", "optionalDependencies", "workspaces"].some((key) =>
      Object.keys(at(manifest, key) ?? {}).length > 0
    );
  // A feature may add the first package, and the set-up is the one that was detected on its base.
  return { checks, setup: hasPackages || checks.test ? setupOf(files, manifest, manager) : undefined };
}

/** Every member's `test` script, if each of them only checks. */
function membersTests(files: ProjectFiles, manifest: unknown, manager: Manager): Command | undefined {
  if (membersWith(files, "test").length === 0 || !membersOnlyCheck(files, "test")) return undefined;
  if (manager === "pnpm") return inferred("pnpm -r run test", files.first("pnpm-workspace.yaml"));
  // The first Yarn cannot pass over a member that has no such script.
  const command = manager === "bun"
    ? "bun run --filter '*' test"
    : isNewYarn(files, manifest)
    ? "yarn workspaces foreach --all run test"
    : "npm test --workspaces --if-present";
  // The second would run the top's own script too.
  const isWanted = at(manifest, "workspaces") &&
    !(command.startsWith("yarn") && scriptsOf(manifest).has("test"));
  return isWanted ? inferred(command, MANIFEST) : undefined;
}

function membersWith(files: ProjectFiles, name: string): Scripts[] {
  return files.matching(/^(?:[^/]+\/){1,2}package\.json$/)
    .map((path) => scriptsOf(files.data(path))).filter((scripts) => scripts.has(name));
}

function membersOnlyCheck(files: ProjectFiles, name: string): boolean {
  return membersWith(files, name).every((it) =>
    scriptChecks(it, "run", MANIFEST)[name]?.command === `run ${name}`
  );
}

function scriptsOf(manifest: unknown): Scripts {
  return scriptsIn(table.parse(at(manifest, "scripts")));
}

function isNewYarn(files: ProjectFiles, manifest: unknown): boolean {
  return !!files.first(".yarnrc.yml") || /^yarn@(?![01]\.)/.test(declaredManager(manifest));
}

function declaredManager(manifest: unknown): string {
  const declared = at(manifest, "packageManager");
  return typeof declared === "string" ? declared : "";
}

function setupOf(files: ProjectFiles, manifest: unknown, manager: Manager): Command | undefined {
  const { lockfiles, locked, bare } = MANAGERS[manager];
  const lockfile = files.first(...lockfiles);
  if (manager === "yarn" && isNewYarn(files, manifest)) {
    // From version 2, Yarn cannot install without writing a lockfile.
    return inferred("yarn install --immutable", lockfile);
  }
  return inferred(`${manager} ${lockfile ? locked : bare}`, lockfile ?? MANIFEST);
}
