// The environment of a process in a workspace: nothing in it leads to the user's checkout or installs into their Python.
import { delimiter, dirname, isAbsolute, join } from "node:path";
import { exists } from "./system/files.ts";
import { pathWithin, realPath } from "./system/paths.ts";
import { IS_WINDOWS } from "./system/platform.ts";

export interface Folders {
  checkout: string;
  workspace: string;
}

/** A virtual environment's folder of programs. */
export const SCRIPTS = IS_WINDOWS ? "Scripts" : "bin";
/** From the workspace: the Python environment that is layered over the user's. */
export const LAYER = ".git/python";
/** Is there if the set-up makes its own environment. Poetry would take an activated layer instead. */
export const LAYER_IS_FALLBACK = `${LAYER}/fallback`;

/** What the detected set-up prints if pip has failed, and the user's own packages have to do. */
export const PIP_FALLBACK = "Using your own packages";

/** Each of these tells an installer or a build to write somewhere other than the workspace. */
const DROPPED = [
  ["VIRTUAL_ENV", "VIRTUAL_ENV_PROMPT", "CONDA_PREFIX", "CONDA_DEFAULT_ENV", "CONDA_SHLVL"],
  ["UV_PROJECT_ENVIRONMENT", "UV_SYSTEM_PYTHON", "POETRY_ACTIVE", "PIPENV_ACTIVE", "PDM_PYTHON"],
  ["PIP_USER", "PIP_TARGET", "PIP_PREFIX", "PIP_PYTHON", "CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR"],
].flat();

const INSTALL_IN_PROJECT = {
  POETRY_VIRTUALENVS_CREATE: "true",
  POETRY_VIRTUALENVS_IN_PROJECT: "true",
  PDM_VENV_IN_PROJECT: "true",
  PIPENV_VENV_IN_PROJECT: "1",
};

/** Variables that hold a path, or a list of them, along which code is found. */
const LOCATING = [
  ["PATH", "PYTHONPATH", "MYPYPATH", "NODE_PATH", "CLASSPATH", "PERL5LIB", "RUBYLIB", "GEM_PATH", "GEM_HOME"],
  ["CPATH", "LIBRARY_PATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "PKG_CONFIG_PATH", "CMAKE_PREFIX_PATH"],
  ["GOBIN", "GOWORK", "CARGO_TARGET_DIR", "BUNDLE_GEMFILE", "PIPENV_PIPFILE", "UV_PROJECT", "PDM_PROJECT"],
].flat();

/** Changes to this process's environment; undefined removes a variable. They depend on what the set-up has made. */
export function workspaceEnvironment(folders: Folders): Record<string, string | undefined> {
  const changes: Record<string, string | undefined> = { ...INSTALL_IN_PROJECT };
  for (const name of DROPPED) changes[name] = undefined;
  for (const name of LOCATING) {
    const value = Deno.env.get(name) ?? "";
    const entries = value.split(delimiter).map((entry) =>
      liesInEnvironment(entry) ? entry : counterpart(folders, entry) ?? entry
    );
    if (entries.join(delimiter) !== value) changes[name] = entries.join(delimiter);
  }

  const { checkout, workspace } = folders;
  const users = usersEnvironment(checkout);
  const own = [users && counterpart(folders, users), join(workspace, ".venv")]
    .find((path) => path && isVirtualEnvironment(path));
  const layer = isVirtualEnvironment(join(workspace, LAYER)) ? join(workspace, LAYER) : undefined;
  const first = [own, layer].flatMap((path) => path ? [join(path, SCRIPTS)] : []);
  if (first.length === 0) return changes;
  return {
    ...changes,
    PATH: [...first, changes.PATH ?? Deno.env.get("PATH")].join(delimiter),
    VIRTUAL_ENV: own ?? (exists(join(workspace, LAYER_IS_FALLBACK)) ? undefined : layer),
    // An environment may have no pip, and the next one on PATH would install into the user's.
    PIP_REQUIRE_VIRTUALENV: "true",
  };
}

/** A venv or a conda environment. Its files name its own path, so a copy would act on the original. */
export function isVirtualEnvironment(path: string): boolean {
  return exists(join(path, "pyvenv.cfg")) || exists(join(path, "conda-meta"));
}

/** The one that is activated, or else the checkout's. Conda activates its base in every shell, which says nothing. */
export function usersEnvironment(checkout: string): string | undefined {
  const conda = Deno.env.get("CONDA_PREFIX");
  return [
    Deno.env.get("VIRTUAL_ENV"),
    Deno.env.get("CONDA_DEFAULT_ENV") === "base" ? undefined : conda,
    join(checkout, ".venv"),
    join(checkout, "venv"),
  ].find((path) => path && isVirtualEnvironment(path));
}

/** The same place in the workspace, for a path in the checkout. */
function counterpart({ checkout, workspace }: Folders, path: string): string | undefined {
  if (!isAbsolute(path)) return undefined;
  try {
    const root = realPath(checkout);
    if (realPath(path) === root) return workspace;
    // By its spelling first: a venv may be a link that leads out of the checkout.
    const within = path.startsWith(`${root}/`) ? path.slice(root.length + 1) : pathWithin(root, path);
    return within === undefined ? undefined : join(workspace, within);
  } catch {
    return undefined; // A PATH may list folders that its user cannot enter.
  }
}

/** The user's environment may hold the installer itself, or Node. Its Python programs are shadowed by the layer's. */
function liesInEnvironment(entry: string): boolean {
  return [Deno.env.get("VIRTUAL_ENV"), Deno.env.get("CONDA_PREFIX")].includes(dirname(entry));
}
