// Finds a project's own checks and install step from the files at its root.
import { z } from "zod";
import { salvageJson } from "../artifacts/json_file.ts";
import { normalizeText } from "../core/text.ts";

export interface DetectedProject {
  /** Shell commands by check name. */
  checks: Record<string, string>;
  /** Installs the dependencies in a fresh checkout, and writes no lockfile. */
  setup?: string;
}

type RootFiles = ReadonlyMap<string, string>;
type Detector = (files: RootFiles) => DetectedProject | undefined;

const DENO_MANIFESTS = ["deno.json", "deno.jsonc"];
const MAKEFILES = ["GNUmakefile", "makefile", "Makefile"];
const PYTHON_MANIFESTS = [
  "pyproject.toml",
  "setup.cfg",
  "setup.py",
  "tox.ini",
  "requirements.txt",
  "requirements-dev.txt",
];

/** The root files whose text `detectProject` reads. */
export const DETECTED_FROM: readonly string[] = [
  "package.json",
  ...DENO_MANIFESTS,
  ...PYTHON_MANIFESTS,
  ...MAKEFILES,
];

const DETECTORS: Record<string, Detector> = { node, deno, python, go, rust, maven, gradle };

/**
 * `files` has every entry of the repository root, folders with a closing "/", and the text of those in
 * `DETECTED_FROM`. Where two toolchains have a check of one name, the later is named like `test-go`.
 */
export function detectProject(files: ReadonlyMap<string, string>): DetectedProject {
  const checks: Record<string, string> = {};
  const setups: string[] = [];
  for (const [toolchain, detect] of Object.entries(DETECTORS)) {
    const found = detect(files);
    for (const [name, command] of Object.entries(found?.checks ?? {})) {
      checks[name in checks ? `${name}-${toolchain}` : name] = command;
    }
    if (found?.setup) setups.push(found.setup);
  }
  // A Makefile mostly wraps the toolchain's commands, so it only fills gaps.
  for (const [name, command] of Object.entries(makeChecks(files))) checks[name] ??= command;
  return setups.length > 0 ? { checks, setup: setups.join(" && ") } : { checks };
}

const table = z.record(z.string(), z.unknown()).catch({});
const manifestSchema = z.object({
  scripts: table,
  tasks: table,
  dependencies: table,
  devDependencies: table,
  optionalDependencies: table,
  workspaces: z.unknown().optional(),
  packageManager: z.string().catch(""),
});
type Manifest = z.infer<typeof manifestSchema>;

function readManifest(files: RootFiles, names: string[]): Manifest | undefined {
  return manifestSchema.safeParse(salvageJson(firstText(files, names))).data;
}

function firstText(files: RootFiles, names: string[]): string {
  return normalizeText(names.map((name) => files.get(name)).find((text) => text !== undefined) ?? "");
}

/** The names that projects give to each check's script, best first. */
const SCRIPT_NAMES: Record<string, string[]> = {
  test: ["test", "tests", "test:ci", "test:unit"],
  lint: ["lint", "lint:check"],
  typecheck: ["typecheck", "type-check", "check-types", "check:types"],
  check: ["check"],
};

/** The stub from `npm init`, and scripts that rewrite files or never end. */
const NOT_A_CHECK = /no test specified|\s--(?:fix|write|watch|watchAll)[\s"]/;

function scriptChecks(scripts: Record<string, unknown>, runner: string): Record<string, string> {
  const isCheck = (name: string): boolean =>
    !!scripts[name] && !NOT_A_CHECK.test(JSON.stringify(scripts[name]));
  return Object.fromEntries(
    Object.entries(SCRIPT_NAMES).flatMap(([check, names]) => {
      const script = names.find(isCheck);
      return script ? [[check, `${runner} ${script}`]] : [];
    }),
  );
}

/** How each package manager installs with one of its lockfiles, and without. */
const PACKAGE_MANAGERS = {
  pnpm: { lockfiles: ["pnpm-lock.yaml"], locked: "install --frozen-lockfile", bare: "install --no-lockfile" },
  yarn: { lockfiles: ["yarn.lock"], locked: "install --frozen-lockfile", bare: "install --no-lockfile" },
  bun: {
    lockfiles: ["bun.lock", "bun.lockb"],
    locked: "install --frozen-lockfile",
    bare: "install --no-save",
  },
  npm: {
    lockfiles: ["package-lock.json", "npm-shrinkwrap.json"],
    locked: "ci",
    bare: "install --no-package-lock",
  },
};
type PackageManager = keyof typeof PACKAGE_MANAGERS;

function node(files: RootFiles): DetectedProject | undefined {
  const manifest = readManifest(files, ["package.json"]);
  if (!manifest) return undefined;
  const managers = Object.keys(PACKAGE_MANAGERS) as PackageManager[];
  const manager = managers.find((name) => manifest.packageManager.startsWith(`${name}@`)) ??
    managers.find((name) => hasAny(files, PACKAGE_MANAGERS[name].lockfiles)) ?? "npm";
  const checks = scriptChecks(manifest.scripts, `${manager} run`);
  if (checks.test === "npm run test") checks.test = "npm test";
  return { checks, setup: nodeSetup(files, manifest, manager) };
}

function nodeSetup(files: RootFiles, manifest: Manifest, manager: PackageManager): string | undefined {
  const { dependencies, devDependencies, optionalDependencies, workspaces } = manifest;
  const packages = Object.keys({ ...dependencies, ...devDependencies, ...optionalDependencies });
  if (packages.length === 0 && !workspaces && !files.has("pnpm-workspace.yaml")) return undefined;
  const { lockfiles, locked, bare } = PACKAGE_MANAGERS[manager];
  const isLocked = hasAny(files, lockfiles);
  if (manager === "yarn" && (files.has(".yarnrc.yml") || /^yarn@(?![01]\.)/.test(manifest.packageManager))) {
    // From version 2, Yarn cannot install without writing a lockfile.
    return isLocked ? "yarn install --immutable" : undefined;
  }
  return `${manager} ${isLocked ? locked : bare}`;
}

function deno(files: RootFiles): DetectedProject | undefined {
  const manifest = readManifest(files, DENO_MANIFESTS);
  return manifest && { checks: { test: "deno test -A", ...scriptChecks(manifest.tasks, "deno task") } };
}

function python(files: RootFiles): DetectedProject | undefined {
  const names = [...files.keys()];
  const hasManifest = hasAny(files, [...PYTHON_MANIFESTS, "pytest.ini"]);
  if (!hasManifest && !names.some((name) => name.endsWith(".py"))) return undefined;
  const settings = PYTHON_MANIFESTS.map((name) => files.get(name) ?? "").join("\n");
  const { run, setup } = pythonEnvironment(files);
  const testFolder = ["tests", "test"].find((name) => files.has(`${name}/`));
  // One stray script does not make another toolchain's test folder Python's.
  const ownsTestFolder = hasManifest ||
    !hasAny(files, ["package.json", ...DENO_MANIFESTS, "go.mod", "Cargo.toml"]);

  const checks: Record<string, string> = {};
  if (hasAny(files, ["pytest.ini", "conftest.py"]) || /\bpytest\b/.test(settings)) {
    checks.test = `${run} pytest`;
  } else if (names.some((name) => /^test.*\.py$/.test(name))) checks.test = `${run} unittest discover`;
  else if (testFolder && ownsTestFolder) checks.test = `${run} unittest discover -s ${testFolder}`;
  if (hasAny(files, ["ruff.toml", ".ruff.toml"]) || /\[tool\.ruff\b/.test(settings)) {
    checks.lint = `${run} ruff check .`;
  }
  if (files.has("mypy.ini") || /\[(?:tool\.)?mypy\]/.test(settings)) checks.typecheck = `${run} mypy .`;
  return { checks, setup };
}

/** `run` starts a module in the project's environment. */
function pythonEnvironment(files: RootFiles): { run: string; setup?: string } {
  if (files.has("uv.lock")) return { run: "uv run python -m", setup: "uv sync --frozen" };
  if (files.has("poetry.lock")) return { run: "poetry run python -m", setup: "poetry install" };
  return { run: "python3 -m" };
}

function go(files: RootFiles): DetectedProject | undefined {
  return files.has("go.mod") ? { checks: { test: "go test ./...", lint: "go vet ./..." } } : undefined;
}

function rust(files: RootFiles): DetectedProject | undefined {
  return files.has("Cargo.toml") ? { checks: { test: "cargo test --workspace" } } : undefined;
}

function maven(files: RootFiles): DetectedProject | undefined {
  if (!files.has("pom.xml")) return undefined;
  return { checks: { test: `${files.has("mvnw") ? "./mvnw" : "mvn"} --batch-mode test` } };
}

function gradle(files: RootFiles): DetectedProject | undefined {
  if (![...files.keys()].some((name) => /^(?:build|settings)\.gradle(?:\.kts)?$/.test(name))) {
    return undefined;
  }
  return { checks: { test: `${files.has("gradlew") ? "./gradlew" : "gradle"} test` } };
}

function makeChecks(files: RootFiles): Record<string, string> {
  const rules = firstText(files, MAKEFILES).matchAll(/^(\w[\w -]*):(?!:*=)/gm);
  const targets = [...rules].flatMap(([, names = ""]) => names.split(" "));
  const { check, ...checks } = scriptChecks(Object.fromEntries(targets.map((name) => [name, true])), "make");
  // By GNU convention, `make check` runs the tests.
  return check ? { test: check, ...checks } : checks;
}

function hasAny(files: RootFiles, names: string[]): boolean {
  return names.some((name) => files.has(name));
}
