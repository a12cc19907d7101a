// Follows a command into the scripts that it runs: those of npm, pnpm and Yarn, and Deno's tasks.
import { parse } from "jsonc-parser";
import { basename, join } from "node:path";
import picomatch from "picomatch";
import { z } from "zod";
import { shellWord } from "../../core/text.ts";
import { isWithin } from "../system/paths.ts";
import { type Arg, hasOption, splitSelectors, texts, valuesOf } from "./arguments.ts";
import { foldersWith, type Tree } from "./tree.ts";

export interface Script {
  name: string;
  /** Where it runs, from the repository's top. */
  cwd: string;
  /** With the arguments that the command passes on to it. */
  text: string;
  /** It runs after the script that was asked for. */
  isAfter?: boolean;
}

export interface ScriptCall {
  scripts: Script[];
  /** The words that run one other text in place of the only script. Without it, the script shell is replaced. */
  inline?(text: string): string[];
}

const manifest = z.object({
  name: z.string().optional(),
  scripts: z.record(z.string(), z.string()).default({}),
}).catch({ scripts: {} });

const task = z.object({ command: z.string().default(""), dependencies: z.array(z.string()).default([]) });
const denoConfig = z.object({
  tasks: z.record(z.string(), z.union([z.string().transform((command) => task.parse({ command })), task])),
}).catch({ tasks: {} });

const FOLDER = "--prefix -C --dir --cwd";
const WORKSPACE = "--workspace --filter -F";
const EVERY_WORKSPACE = "--workspaces -ws --ws -r --recursive";

/** Undefined if the words run no script that can be found. */
export function scriptCall(words: Arg[], cwd: string, tree: Tree): ScriptCall | undefined {
  const [first, ...args] = words;
  const program = basename(first?.value ?? "");
  if (args.some(({ text }) => /[$`]/.test(text))) return undefined;
  if (program === "deno") return denoTask(words, cwd, tree);
  // Our script shell is a POSIX one, and must not displace the project's.
  if (Deno.build.os === "windows" || /script-shell|shell-emulator/.test(tree.read(".npmrc") ?? "")) {
    return undefined;
  }
  const scripts = /^(?:run-[sp]|npm-run-all2?)$/.test(program)
    ? severalScripts(args, cwd, tree)
    : /^(?:npm|pnpm|yarn)$/.test(program)
    ? packageScripts(program, args, cwd, tree)
    : [];
  if (scripts.length === 0) return undefined;
  if (program !== "yarn" || tree.read(".yarnrc.yml") === undefined) return { scripts };
  // Yarn 2 and later have a shell of their own, and run nothing before or after a script.
  const own = scripts.filter((script) =>
    script.cwd === cwd && args.some(({ value }) => value === script.name)
  );
  return own.length === 1 ? { scripts: own, inline: (text) => ["yarn", "exec", shellWord(text)] } : undefined;
}

function packageScripts(program: string, args: Arg[], cwd: string, tree: Tree): Script[] {
  const workspace = program === "npm" ? `${WORKSPACE} -w` : WORKSPACE;
  const { selectors } = splitSelectors(args, `${FOLDER} ${workspace} --loglevel`);
  const verb = program === "yarn" ? selectors[0]?.value : undefined;
  const [command, next] = selectors.slice(verb === "workspace" ? 2 : verb === "workspaces" ? 1 : 0);
  const script = /^run(?:-script)?$/.test(command?.value ?? "") ? next : command;
  if (!script || program === "npm" && script === command && !/^(?:t|tst|test)$/.test(script.value)) return [];
  const name = program === "npm" && script === command ? "test" : script.value;

  // npm keeps for itself the options before `--`. The others pass on all that follows the script's name.
  const after = args.slice(args.indexOf(script) + 1);
  const dashes = after.findIndex(({ value }) => value === "--");
  const passed = after.filter((arg, index) =>
    index !== dashes && (program !== "npm" || dashes >= 0 && index > dashes || selectors.includes(arg))
  );
  const own = args.filter((arg) => !passed.includes(arg));
  const top = join(cwd, valuesOf(own, FOLDER).at(-1) ?? ".").replace(/\/$/, "");
  const named = verb === "workspace" ? [selectors[1]?.value ?? ""] : valuesOf(own, workspace);
  if (named.length === 0 && verb !== "workspaces" && !hasOption(own, EVERY_WORKSPACE)) {
    return withHooks(name, top, passed, tree);
  }
  // The package manager decides which of these run, so a few too many do no harm.
  const all = foldersWith(tree, /^package\.json$/).filter((folder) =>
    isWithin(folder, top) && (folder !== top || hasOption(own, "--include-workspace-root"))
  );
  const matches = named.map((word) =>
    all.filter((folder) => isWithin(folder, join(top, word)) || packageAt(folder, tree).name === word)
  );
  const folders = matches.length > 0 && matches.every(({ length }) => length > 0)
    ? new Set(matches.flat())
    : all;
  return [...folders].flatMap((folder) => withHooks(name, folder, passed, tree));
}

function severalScripts(args: Arg[], cwd: string, tree: Tree): Script[] {
  const patterns = splitSelectors(args, "").selectors.map(({ value }) => value.replaceAll(":", "/"));
  if (patterns.some((pattern) => !/^\S+$/.test(pattern))) return [];
  return Object.keys(packageAt(cwd, tree).scripts).filter((name) =>
    picomatch(patterns)(name.replaceAll(":", "/"))
  )
    .flatMap((name) => withHooks(name, cwd, [], tree));
}

function withHooks(name: string, cwd: string, passed: Arg[], tree: Tree): Script[] {
  const scripts = new Map(Object.entries(packageAt(cwd, tree).scripts));
  if (!scripts.has(name)) return [];
  return ["pre", "", "post"].flatMap((when) => {
    const text = scripts.get(when + name);
    const args = when ? [] : texts(passed);
    return text
      ? [{ name: when + name, cwd, text: [text, ...args].join(" "), isAfter: when === "post" }]
      : [];
  });
}

function packageAt(folder: string, tree: Tree): z.infer<typeof manifest> {
  return manifest.parse(parse(tree.read(join(folder, "package.json")) ?? ""));
}

function denoTask(words: Arg[], cwd: string, tree: Tree): ScriptCall | undefined {
  const at = words.findIndex(({ value }, index) => index > 1 && !/^(?:-q|--quiet)$/.test(value));
  const name = words[at]?.value ?? "";
  const config = tree.read(join(cwd, "deno.json")) ?? tree.read(join(cwd, "deno.jsonc")) ?? "";
  const found = new Map(Object.entries(denoConfig.parse(parse(config)).tasks)).get(name);
  if (words[1]?.value !== "task" || !found?.command) return undefined;
  const head = texts(words.slice(0, at));
  return {
    scripts: [{ name, cwd, text: [found.command, ...texts(words.slice(at + 1))].join(" ") }],
    inline: (text) => {
      const before = found.dependencies.map((dependency) => `deno task ${shellWord(dependency)}`);
      // Deno's shell has no escape for a single quote.
      const script = [...before, `(${text})`].join(" && ").replaceAll("'\\''", `'"'"'`);
      return [...head, "--eval", shellWord(script)];
    },
  };
}

/**
 * A shell for the package manager that runs other texts for these scripts. The manager still does all the rest:
 * the environment, the order of workspaces, and the scripts before and after.
 */
export function scriptShell(scripts: Script[], dir: string): string {
  const cases = scripts.map(({ name, cwd, text }) =>
    `  ${shellWord(`${name} ${join(dir, cwd)}`)}) exec sh -c ${shellWord(text)} ;;\n`
  );
  return `#!/bin/sh\ncase "$npm_lifecycle_event $(pwd -P)" in\n${cases.join("")}esac\nexec sh "$@"\n`;
}
