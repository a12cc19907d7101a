import { at, table } from "../data.ts";
import type { ProjectFiles } from "./files.ts";
import { scriptChecks, scriptsIn } from "./scripts.ts";
import { type Command, type Found, inferred } from "./toolchain.ts";

const MANIFEST = "package.json";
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

export function node(files: ProjectFiles): Found | undefined {
  const manifest = files.data(MANIFEST);
  if (!manifest) return undefined;
  const managers = Object.keys(MANAGERS) as Manager[];
  const manager = managers.find((name) => declaredManager(manifest).startsWith(`${name}@`)) ??
    managers.find((name) => files.first(...MANAGERS[name].lockfiles)) ?? "npm";
  const checks = scriptChecks(scriptsIn(table.parse(at(manifest, "scripts"))), `${manager} run`, MANIFEST);
  if (checks.test?.command === "npm run test") checks.test.command = "npm test";
  return { checks, setup: setupOf(files, manifest, manager) };
}

function declaredManager(manifest: unknown): string {
  const declared = at(manifest, "packageManager");
  return typeof declared === "string" ? declared : "";
}

function setupOf(files: ProjectFiles, manifest: unknown, manager: Manager): Command | undefined {
  const hasPackages = ["dependencies", "devDependencies", "optionalDependencies"]
    .some((section) => Object.keys(table.parse(at(manifest, section))).length > 0);
  if (!hasPackages && !at(manifest, "workspaces") && !files.first("pnpm-workspace.yaml")) return undefined;
  const { lockfiles, locked, bare } = MANAGERS[manager];
  const lockfile = files.first(...lockfiles);
  if (
    manager === "yarn" && (files.first(".yarnrc.yml") || /^yarn@(?![01]\.)/.test(declaredManager(manifest)))
  ) {
    // From version 2, Yarn cannot install without writing a lockfile.
    return inferred("yarn install --immutable", lockfile);
  }
  return inferred(`${manager} ${lockfile ? locked : bare}`, lockfile ?? MANIFEST);
}
