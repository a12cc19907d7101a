// Gives a workspace a Python that has the user's packages and the workspace's code, and takes what is installed.
import { delimiter, dirname, isAbsolute, join, normalize } from "node:path";
import script from "../../templates/python_layer.py" with { type: "text" };
import { HarnessError } from "../core/error.ts";
import { isExecutable } from "./system/executable.ts";
import { exists, listFolder, readText, remove, unlessMissing } from "./system/files.ts";
import { realPath } from "./system/paths.ts";
import { homeFolder, IS_WINDOWS } from "./system/platform.ts";
import {
  type Folders,
  isVirtualEnvironment,
  LAYER,
  LAYER_IS_FALLBACK,
  SCRIPTS,
  usersEnvironment,
} from "./environment.ts";

export { isVirtualEnvironment };

export interface LayerOptions extends Folders {
  setup?: string | undefined;
  /** The checks. */
  commands: string[];
  /** The entries of `workspace.copy`. */
  copy?: string[];
  /** Starts a process in the workspace, with the user's own environment, and says whether it succeeded. */
  run(command: string[], stdin?: string): Promise<boolean>;
}

const MANIFESTS = ["pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "Pipfile", "pytest.ini"];
const USES_PYTHON = /\b(?:python[\d.]*|pip3?|pytest|tox|nox|mypy|pylint|uv|poetry|pdm|pipenv)\b|\.py\b/;
const MAKES_ENVIRONMENT =
  /\b(?:uv (?:sync|venv)|(?:poetry|pdm|pipenv) (?:install|sync)|-?m ?venv|virtualenv)\b/;

export function needsLayer(
  { checkout, workspace, setup = "", commands }: Omit<LayerOptions, "run">,
): boolean {
  return usersEnvironment(checkout) !== undefined ||
    [setup, ...commands].some((line) => USES_PYTHON.test(line)) ||
    MANIFESTS.some((name) => exists(join(workspace, name)));
}

/** To be called before the set-up. Starts no process for a project that shows no sign of Python. */
export async function layerPython(options: LayerOptions): Promise<void> {
  const { checkout, workspace, setup = "", commands, copy = [] } = options;
  const lines = [setup, ...commands];
  const makesOwn = MAKES_ENVIRONMENT.test(setup);

  const python = needsLayer(options) && usersPython(checkout);
  if (python && await makeLayer(options, python, LAYER) && makesOwn) {
    Deno.writeTextFileSync(join(workspace, LAYER_IS_FALLBACK), "");
  }
  if (makesOwn) return;
  for (const path of new Set([...copy, ...lines.flatMap(programFolders)].map((path) => join(path, ".")))) {
    const isInside = !isAbsolute(path) && !normalize(path).startsWith("..") && path !== ".";
    if (isInside && isVirtualEnvironment(join(checkout, path))) {
      await makeLayer(options, pythonOf(join(checkout, path)), path);
    }
  }
}

/** Changes when the user turns to another Python, or installs or removes a package. */
export function pythonInputs(checkout: string): string {
  const python = usersPython(checkout);
  if (!python) return "";
  // A version manager's shim stands for whichever of its versions is chosen.
  const manager = dirname(dirname(python));
  const isShim = dirname(python).endsWith("shims");
  const versions = isShim ? ["versions", "installs/python"].flatMap((name) => foldersIn(manager, name)) : [];
  const home = homeFolder() ?? checkout;
  const prefixes = [manager, dirname(dirname(realPath(python))), "/usr/local", join(home, ".local")];
  const sites = [...prefixes, ...versions, ...foldersIn(home, "Library/Python")]
    .flatMap(sitesOf)
    .flatMap((site) => unlessMissing(() => `${site} ${Deno.statSync(site).mtime?.getTime()}`) ?? []);
  const chosen = isShim ? [Deno.env.get("PYENV_VERSION"), readText(join(manager, "version"))] : [];
  return [python, realPath(python), ...chosen, ...new Set(sites)].join("\n");
}

/** After `pip install .` an environment has the code as it was then, so the set-up's output serves no other tree. */
export function holdsCopyOfProject(workspace: string): boolean {
  return [LAYER, ".venv", "venv"].flatMap((path) => sitesOf(join(workspace, path)))
    .flatMap((site) => foldersIn(site, ".", /\.dist-info$/))
    .map((info) => readText(join(info, "direct_url.json")) ?? "")
    .some((origin) => origin.includes('"dir_info"') && !/"editable": ?true/.test(origin));
}

/** False if the interpreter does not start at all, in which case no check can use it either. */
async function makeLayer(options: LayerOptions, python: string, path: string): Promise<boolean> {
  const { checkout, workspace, run } = options;
  const layer = join(workspace, path);
  if (!isExecutable(python)) return false;
  if (await run([python, "-B", "-", checkout, workspace, layer], script)) return true;
  remove(layer);
  if (!await run([python, "-c", ""])) return false;
  throw new HarnessError(
    "operational",
    `Could not make a Python environment for the workspace from ${python}`,
    {
      hint: `See that "${python} -m venv --without-pip <folder>" works, or activate another environment.`,
    },
  );
}

function usersPython(checkout: string): string | undefined {
  const environment = usersEnvironment(checkout);
  const onPath = (Deno.env.get("PATH") ?? "").split(delimiter).filter(isAbsolute)
    .map((folder) => join(folder, IS_WINDOWS ? "python.exe" : "python3"));
  return [...environment ? [pythonOf(environment)] : [], ...onPath].find(isExecutable);
}

function pythonOf(environment: string): string {
  return join(environment, SCRIPTS, IS_WINDOWS ? "python.exe" : "python");
}

/** Each `<folder>/bin/<program>` in a command, from the top and from each folder that the command enters. */
function programFolders(command: string): string[] {
  const captures = (pattern: RegExp): string[] => [...command.matchAll(pattern)].map(([, path = ""]) => path);
  const starts = ["", ...captures(/\bcd\s+["']?([\w./-]+)/g)];
  return captures(/([\w./-]+)\/(?:bin|Scripts)\//g).flatMap((path) => starts.map((from) => join(from, path)));
}

function sitesOf(prefix: string): string[] {
  return [join(prefix, "Lib"), ...foldersIn(prefix, "lib", /^py(?:thon|py)/)]
    .flatMap((library) => [join(library, "site-packages"), join(library, "dist-packages")]);
}

function foldersIn(parent: string, name: string, pattern = /./): string[] {
  return listFolder(join(parent, name)).filter((entry) => pattern.test(entry.name))
    .map((entry) => join(parent, name, entry.name));
}
