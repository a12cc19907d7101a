// Finds a project's checks and set-up. Its scripts come first, then its task runner, its CI, and the usual command.
import { shellWord } from "../../../core/text.ts";
import type { Tree } from "../../../core/tree.ts";
import { fileName, folderOf } from "../../graph/paths.ts";
import { at } from "../data.ts";
import { ciCommands } from "./ci.ts";
import { cmake } from "./cmake.ts";
import { deno } from "./deno.ts";
import { dotnet } from "./dotnet.ts";
import { ProjectFiles } from "./files.ts";
import { go } from "./go.ts";
import { gradle, maven } from "./jvm.ts";
import { node } from "./node.ts";
import { php } from "./php.ts";
import { python } from "./python.ts";
import { ruby } from "./ruby.ts";
import { rust } from "./rust.ts";
import { onlyChecks } from "./scripts.ts";
import { taskRunnerChecks } from "./task_runners.ts";
import type { Checks, Command, InCi, Toolchain } from "./toolchain.ts";

export interface Detection {
  checks: Record<string, Command>;
  /** One step for each toolchain that has something to install. */
  setup: Command[];
}

const TOOLCHAINS: Record<string, Toolchain> = {
  node,
  deno,
  python,
  go,
  rust,
  maven,
  gradle,
  ruby,
  php,
  dotnet,
  cmake,
};

const MANIFEST_BELOW =
  /^(?:[^/.][^/]*\/){1,2}(?:package\.json|deno\.jsonc?|pyproject\.toml|(?:setup|manage)\.py|requirements\.txt|go\.mod|Cargo\.toml|pom\.xml|build\.gradle(?:\.kts)?|Gemfile|composer\.json|CMakeLists\.txt|[^/]+\.slnx?)$/;
const NO_PROJECT =
  /(?:^|\/)(?:docs?|website|examples?|samples?|demos?|templates?|bench(?:marks?)?|tools|scripts|e2e)\//i;
/** More than these are a collection, of which nobody runs all for one change. */
const MOST_FOLDERS = 8;

/** A folder with tests that the top's would miss counts too, with checks named like `test-backend`. */
export async function detectProject(tree: Tree): Promise<Detection> {
  const files = await ProjectFiles.of(tree);
  const { checks, setup } = detectIn(files);
  for (const [folder, found] of projectsBelow(files, checks.test)) {
    const moved = (it: Command): Command => ({
      command: `(cd ${shellWord(folder)} && ${it.command})`,
      source: `${folder}/${it.source}`,
    });
    for (const [name, check] of entriesOf(found.checks)) {
      checks[`${name}-${folder.replace(/\W+/g, "-")}`] = moved(check);
    }
    // The top's `uv sync` installs the members of its workspace.
    const isMember = at(files.data("pyproject.toml"), "tool", "uv", "workspace") &&
      files.first(`${folder}/pyproject.toml`);
    if (!isMember) setup.push(...found.setup.map(moved));
  }
  return { checks, setup };
}

function projectsBelow(files: ProjectFiles, test: Command | undefined): [string, Detection][] {
  // These are parts of the project at the top, and do not stand alone.
  const parts = {
    "package.json": files.first("pnpm-workspace.yaml") ?? at(files.data("package.json"), "workspaces"),
    "CMakeLists.txt": files.first("CMakeLists.txt"),
  };
  const manifests = files.matching(MANIFEST_BELOW).filter((it) =>
    !NO_PROJECT.test(it) && !at(parts, fileName(it))
  );
  // A package's own test script says nothing of a server in another language beside it.
  const isMissed = (path: string): boolean =>
    !test ||
    (test.source === "package.json" && /^(?:back-?end|server|api)\/(?!package\.json)[^/]+$/i.test(path));
  const folders = new Set(manifests.filter(isMissed).map(folderOf));
  const tested = [...folders].map((folder): [string, Detection] => [folder, detectIn(files.within(folder))])
    .filter(([, { checks }]) => checks.test);
  const outermost = tested.filter(([folder]) => !tested.some(([other]) => folderOf(folder) === other));
  return outermost.length > MOST_FOLDERS ? [] : outermost;
}

/** Where two toolchains have a check of one name, the later is named like `test-go`. */
function detectIn(files: ProjectFiles): Detection {
  const inCi = ciCommands(files);
  const { checks, setup }: Detection = { checks: {}, setup: [] };
  const shared = new Set<string>();
  for (const [toolchain, detect] of Object.entries(TOOLCHAINS)) {
    const found = detect(files, inCi);
    for (const [name, command] of entriesOf(found?.checks)) {
      if (name in checks) shared.add(name);
      checks[name in checks ? `${name}-${toolchain}` : name] = command;
    }
    if (found?.setup) setup.push(found.setup);
  }
  for (const [name, task] of taskRunnerChecks(files).flatMap(entriesOf)) {
    // Among several toolchains, there is no telling which of them a task covers.
    const replaces = task.isScript && !checks[name]?.isScript && !shared.has(name);
    // `check` mostly runs the others again.
    const isRepeat = name === "check" && "test" in checks;
    if (!isRepeat && (replaces || !(name in checks))) checks[name] = task;
  }
  const script = checks.test ? undefined : testScript(files, inCi);
  return { checks: { ...script && { test: script }, ...checks }, setup };
}

/** The commands alone, as a journal and a config hold them. */
export function commandsOf({ checks, setup }: Detection): { checks: Record<string, string>; setup?: string } {
  return {
    checks: Object.fromEntries(Object.entries(checks).map(([name, { command }]) => [name, command])),
    ...setup.length > 0 && { setup: setup.map(({ command }) => command).join(" && ") },
  };
}

function entriesOf(checks: Checks = {}): [string, Command][] {
  return Object.entries(checks).flatMap(([name, command]) => command ? [[name, command]] : []);
}

/** A script of the project's own that its CI runs the tests with. */
function testScript(files: ProjectFiles, inCi: InCi): Command | undefined {
  const found = inCi(/^(?:(?:ba)?sh |(?=\S*\/))(?:\S*\/)?(?:run[-_]?)?tests?(?:\.sh)?$/);
  const text = files.text(found?.command.replace(/^.* /, "").replace(/^\.\//, ""));
  return text && onlyChecks(text) ? found : undefined;
}
