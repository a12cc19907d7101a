// Follows the check commands into the scripts, tasks and targets that they run.
import picomatch from "picomatch";
import { z } from "zod";
import { salvageJson } from "../../core/documents/json_file.ts";
import { normalizeText } from "../../core/text.ts";
import type { Tree } from "../../core/tree.ts";
import { ancestors, fileName, folderOf, joinPath } from "../graph/paths.ts";
import { commandWords, programName } from "../../exec/shell/words.ts";
import { expand, parseMakefile } from "./makefile.ts";
import { isTestFile, NOT_RUN } from "./test_files.ts";

/** A part of a file that a check depends on. `read` gives "" where the part is absent. */
export interface Dependency {
  file: string;
  subject: string;
  read(text: string): string;
}

export interface Invocation {
  folder: string;
  words: string[];
}

export interface Trace {
  dependencies: Dependency[];
  invocations: Invocation[];
}

const WRAPPER = /^(?:env|cross-env|exec|time|timeout|nice|npx|bunx|c8|nyc|xvfb-run|uv|poetry|pdm|pipenv)$/;
const SHELL = /^(?:(?:ba|da|z)?sh|source|\.)$/;
const INTERPRETER = /^(?:node|tsx|ts-node|deno|bun|python[\d.]*)$/;
const EVERY_PACKAGE = /^(?:-r|-ws?|-F|--recursive|--workspaces?|--filter|workspaces?)(?:=|$)/;
const FILE_OPTION = /^(?:-c|-r|--config|--config-file|--rcfile|--require|--import|--settings|--init-script)$/;
const MAKEFILES = ["GNUmakefile", "makefile", "Makefile"];
const TASK_FILES: Record<string, string[]> = {
  just: ["justfile", "Justfile", ".justfile"],
  task: ["Taskfile.yml", "Taskfile.yaml"],
  tox: ["tox.ini", "tox.toml"],
  nox: ["noxfile.py"],
};

const task = z.union([
  z.string().transform((command) => ({ command, dependencies: [] })),
  z.object({ command: z.string().default(""), dependencies: z.array(z.string()).default([]) }),
]);
const tasks = z.record(z.string(), task.optional().catch(undefined)).catch({});
const manifestSchema = z.object({ scripts: tasks, tasks }).catch({ scripts: {}, tasks: {} });

export async function traceCommands(tree: Tree, commands: readonly string[]): Promise<Trace> {
  const tracer = new Tracer(tree);
  for (const command of commands) await tracer.script(command, "");
  return { dependencies: [...tracer.dependencies.values()], invocations: tracer.invocations };
}

class Tracer {
  readonly dependencies = new Map<string, Dependency>();
  readonly invocations: Invocation[] = [];
  readonly #paths: ReadonlySet<string>;
  readonly #texts = new Map<string, string>();

  constructor(readonly tree: Tree) {
    this.#paths = new Set(tree.paths);
  }

  async script(text: string, folder: string): Promise<void> {
    for (const words of commandWords(text)) {
      if (words[0] !== "cd") await this.#command(words, folder);
      else if (!words[1]?.includes("$")) folder = joinPath(folder, words[1] ?? "");
    }
  }

  async #command(words: string[], folder: string): Promise<void> {
    const [first = "", ...args] = words;
    const program = programName(first);
    if (WRAPPER.test(program)) {
      const start = args.findIndex((arg) => !/^(?:-|\d|\w+=|run$)/.test(arg));
      return start < 0 ? undefined : await this.#command(args.slice(start), folder);
    }
    this.invocations.push({ folder, words });
    const operands = args.filter((arg) => !arg.startsWith("-"));
    for (const file of [...optionValues(args, FILE_OPTION), ...TASK_FILES[program] ?? []]) {
      const path = this.#find(file, folder);
      // Manifests hold much else, and their runner settings are compared one by one.
      if (path && !/(?:^|\/)(?:package\.json|deno\.jsonc?|pyproject\.toml|setup\.cfg)$/.test(path)) {
        this.#whole(path);
      }
    }
    if (/^(?:npm|pnpm|yarn|turbo|lerna|nx|run-[sp]|npm-run-all2?|concurrently)$/.test(program)) {
      await this.#packageScripts(program, args, folder);
    } else if (/^(?:bun run|deno task|node --run)$/.test(`${program} ${args[0]}`)) {
      await this.#packageScripts(program, args.slice(1), folder);
    } else if (/^g?make$/.test(program)) await this.#make(args, folder);
    else if (SHELL.test(program)) {
      if (args.some((arg) => /^-[a-z]*c$/.test(arg))) await this.script(operands.at(-1) ?? "", folder);
      else await this.#file(operands.map((it) => this.#find(it, folder)).find(Boolean), folder, true);
    } else if (first.includes("/")) await this.#file(this.#find(first, folder), folder, false);
    if (INTERPRETER.test(program) && !args.some((arg) => /^(?:-m|--test|test|lint|fmt|check)$/.test(arg))) {
      await this.#file(operands.map((it) => this.#find(it, folder)).find(Boolean), folder, false);
    }
  }

  async #packageScripts(program: string, args: string[], start: string): Promise<void> {
    const named = optionValues(args, /^(?:--prefix|--cwd|--dir|-C)$/)[0];
    const folder = joinPath(start, named ?? "");
    const names = program === "deno" ? ["deno.json", "deno.jsonc", "package.json"] : ["package.json"];
    const nearest = ancestors(folder).map((it) => names.map((name) => joinPath(it, name)))
      .map((files) => files.filter((file) => this.#paths.has(file))).find((files) => files.length > 0) ?? [];
    const own = args.slice(0, args.includes("--") ? args.indexOf("--") : undefined);
    const isEverywhere = /^(?:turbo|lerna|nx)$/.test(program) || own.some((arg) => EVERY_PACKAGE.test(arg));
    const files = isEverywhere
      ? this.tree.paths.filter((path) => names.includes(fileName(path)) && !NOT_RUN.test(path))
      : nearest;
    const wanted = own.filter((arg) => /^[^-]/.test(arg) && arg !== named && !/^run(?:-script)?$/.test(arg))
      .map((arg) => arg === "t" ? "test" : arg.replace(/^npm:/, ""));
    await this.#load(files);
    let isScript = false;
    for (const file of files) {
      for (const name of Object.keys(scriptsOf(file, this.#texts.get(file) ?? ""))) {
        if (!wanted.some((pattern) => pattern === name || picomatch.isMatch(name, pattern))) continue;
        isScript = true;
        for (const each of [`pre${name}`, name, `post${name}`]) await this.#packageScript(file, each);
      }
    }
    if (isScript) return;
    // `yarn jest`, `pnpm exec vitest`, `concurrently "npm test"`
    if (program === "concurrently") { for (const each of wanted) await this.script(each, folder); }
    else await this.#command(["exec", ...args.filter((arg) => !/^(?:exec|dlx)$/.test(arg))], folder);
  }

  async #packageScript(file: string, name: string): Promise<void> {
    const read = (text: string): string => {
      const found = scriptsOf(file, text)[name];
      return found ? [...found.dependencies, found.command].join(", ") : "";
    };
    if (!this.#add({ file, subject: `${sectionOf(file)}.${name}`, read })) return;
    const found = scriptsOf(file, this.#texts.get(file) ?? "")[name];
    for (const other of found?.dependencies ?? []) await this.#packageScript(file, other);
    await this.script(found?.command ?? "", folderOf(file));
  }

  async #make(args: string[], start: string): Promise<void> {
    const named = optionValues(args, /^(?:-C|--directory)$/)[0];
    const folder = joinPath(start, named ?? "");
    const chosen = optionValues(args, /^(?:-f|--file)$/);
    const names = chosen.length > 0 ? chosen : MAKEFILES;
    const index = names.findIndex((name) => this.#find(name, folder));
    if (index < 0) return;
    // A new file of a name that make prefers would take over.
    for (const name of names.slice(0, index)) this.#whole(joinPath(folder, name));
    const main = joinPath(folder, names[index] ?? "");
    const included = parseMakefile(await this.#text(main)).includes;
    const files = [main, ...included.flatMap((name) => this.#find(name, folder) ?? [])];
    await this.#load(files);
    const makefile = parseMakefile(files.map((file) => this.#texts.get(file)).join("\n"));
    const watch = (subject: string, pick: (parsed: typeof makefile) => string[] | undefined): boolean =>
      files.map((file) =>
        this.#add({ file, subject, read: (text) => pick(parseMakefile(text))?.join("; ") ?? "" })
      )
        .includes(true);

    const goals = new Set(args.filter((arg) => makefile.rules.has(arg) && arg !== named));
    const used = new Set(["SHELL", ".SHELLFLAGS", "MAKEFLAGS", "PYTEST_ADDOPTS", "GOFLAGS", "NODE_OPTIONS"]);
    if (goals.size === 0) {
      const defaultGoal = ({ rules, variables }: typeof makefile): string[] =>
        variables.get(".DEFAULT_GOAL")?.map((it) => it.replace(/^\S+ /, "")).slice(-1) ??
          [...rules.keys()].filter((name) => !/^\.|%/.test(name)).slice(0, 1);
      watch("default goal", defaultGoal);
      for (const goal of defaultGoal(makefile)) goals.add(goal);
    }
    watch("include", ({ includes }) => includes);
    watch(".IGNORE", ({ rules }) => rules.has(".IGNORE") ? [".IGNORE"] : []);
    for (const goal of goals) {
      const isNew = watch(`target ${goal}`, ({ rules }) => {
        const rule = rules.get(goal);
        return rule && [...rule.prerequisites.filter(isPhony), ...rule.recipe];
      });
      const rule = makefile.rules.get(goal);
      if (!isNew || !rule) continue;
      for (const name of rule.prerequisites.filter(isPhony)) goals.add(name);
      for (const line of rule.recipe) {
        await this.script(expand(line, makefile, used).replace(/^[@+-]+/, ""), folder);
      }
    }
    for (const name of used) watch(`variable ${name}`, ({ variables }) => variables.get(name));
  }

  async #file(path: string | undefined, folder: string, isShell: boolean): Promise<void> {
    if (!path) return;
    const text = await this.#text(path);
    if (isShell || /\.(?:ba)?sh$/.test(path) || /^#!.*\b(?:ba|da|z)?sh\b/.test(text)) {
      if (this.#whole(path)) {
        await this.script(text.replace(/\$\(dirname "?\$\S+?"?\)/g, `./${folderOf(path)}`), folder);
      }
      return;
    }
    // Any other program may be the product or a test, both of which are meant to change.
    const isTooling = /(?:^|\/)(?:scripts?|tools?|\.?ci)\//.test(path) && !isTestFile(path);
    if (
      isTooling || /^run(?:ner|[-_]?(?:all|tests?))\./.test(fileName(path)) || /tests?\/run\.\w+$/.test(path)
    ) {
      this.#whole(path);
    }
  }

  #whole(file: string): boolean {
    return this.#add({ file, subject: fileName(file), read: withoutComments });
  }

  /** False if it was known, which ends a circle of scripts. */
  #add(dependency: Dependency): boolean {
    const key = `${dependency.file}\0${dependency.subject}`;
    if (this.dependencies.has(key)) return false;
    this.dependencies.set(key, dependency);
    return true;
  }

  #find(word: string, folder: string): string | undefined {
    const relative = word.replace(/^\$\{?\w+\}?\//, "");
    return [joinPath(folder, relative), joinPath(relative)].find((path) => this.#paths.has(path));
  }

  async #load(paths: string[]): Promise<void> {
    const missing = paths.filter((path) => !this.#texts.has(path));
    if (missing.length === 0) return;
    for (const [path, text] of await this.tree.read(missing)) this.#texts.set(path, normalizeText(text));
  }

  async #text(path: string): Promise<string> {
    await this.#load([path]);
    return this.#texts.get(path) ?? "";
  }
}

/** The values given as `--option value` or `--option=value`. */
export function optionValues(args: string[], option: RegExp): string[] {
  return args.flatMap((arg, index) => {
    const [name = "", ...value] = arg.split("=");
    if (!option.test(name)) return [];
    return value.length > 0 ? [value.join("=")] : args.slice(index + 1, index + 2);
  });
}

/** The text without blank lines, indentation and lines that are all comment. */
export function withoutComments(text: string): string {
  return text.split("\n").map((line) => line.trim()).filter((line) => !/^(?:$|#(?!!)|\/\/)/.test(line)).join(
    "\n",
  );
}

function sectionOf(manifest: string): "scripts" | "tasks" {
  return fileName(manifest) === "package.json" ? "scripts" : "tasks";
}

function scriptsOf(manifest: string, text: string): z.infer<typeof tasks> {
  return manifestSchema.parse(salvageJson(text))[sectionOf(manifest)];
}

/** A prerequisite that names a step. Lists of source files grow with ordinary work. */
function isPhony(name: string): boolean {
  return !/[./$]/.test(name);
}
