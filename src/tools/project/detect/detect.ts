// Finds a project's checks and set-up. Its scripts come first, then its task runner, its CI, and the usual command.
import type { Tree } from "../../../core/tree.ts";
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

/** Where two toolchains have a check of one name, the later is named like `test-go`. */
export async function detectProject(tree: Tree): Promise<Detection> {
  const files = await ProjectFiles.of(tree);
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
