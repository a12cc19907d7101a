// Reads the git and gh commands of a script: where each acts, and what it does once aliases are expanded.
import { dirname } from "node:path";
import { askGit } from "../git/git.ts";
import { type Argument, commandsIn, pathOf, type ShellCommand, unreadable } from "./commands.ts";
import { PLAIN_GIT_VERBS } from "./glance.ts";

export interface GitCall {
  /** Undefined if it is a variable, say. */
  verb: string | undefined;
  args: Argument[];
  dir: string | undefined;
  /** Whether it names an index, work tree or git directory of its own. */
  isRedirected: boolean;
}

export interface ReadCommand extends ShellCommand {
  git?: GitCall;
}

/** The commands besides `commit` that can put a commit on the current branch. */
export const COMMITTING_VERBS: readonly string[] = ["am", "cherry-pick", "merge", "pull", "rebase", "revert"];

const TAKES_VALUE = ["-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env"];
const MAX_ALIASES = 8;

/** The script's commands. `home` is where aliases are looked up for a command whose folder is unknown. */
export async function readScript(
  script: string,
  cwd: string | undefined,
  home: string,
): Promise<ReadCommand[]> {
  return (await Promise.all(commandsIn(script, cwd).map((command) => expand(command, home, 0)))).flat();
}

async function expand(command: ShellCommand, home: string, depth: number): Promise<ReadCommand[]> {
  if (command.program !== "git") return [command];
  if (depth > MAX_ALIASES) {
    throw unreadable(`goes through more than ${MAX_ALIASES} git aliases, or a circle of them`);
  }
  const { git, options, settings } = gitCall(command);
  const { verb, args, dir } = git;
  const isBuiltIn = !verb || [...PLAIN_GIT_VERBS, ...COMMITTING_VERBS, "commit"].includes(verb);
  const ask = (cwd: string) => askGit(cwd, [...settings, "config", "--get", `alias.${verb}`]);
  const alias = isBuiltIn ? undefined : await ask(dir ?? home);
  if (alias === undefined) return [{ ...command, git }];

  const isShell = alias.startsWith("!");
  const meant = commandsIn(isShell ? alias.slice(1) : `git ${alias}`, isShell ? dir : command.cwd);
  const whole = meant.map((each, index) => ({
    ...each,
    env: { ...command.env, ...each.env },
    outputs: [...command.outputs, ...each.outputs],
    args: [...isShell ? [] : options, ...each.args, ...index === meant.length - 1 ? args : []],
  }));
  return (await Promise.all(whole.map((each) => expand(each, home, depth + 1)))).flat();
}

/** Also gives git's own options, and the `-c` settings among them. */
function gitCall(
  { args, cwd, env }: ShellCommand,
): { git: GitCall; options: Argument[]; settings: string[] } {
  const settings: string[] = [];
  let gitDir: Argument | undefined = env.GIT_DIR
    ? { value: env.GIT_DIR, isKnown: !env.GIT_DIR.includes("$") }
    : undefined;
  let isRedirected = "GIT_INDEX_FILE" in env || "GIT_WORK_TREE" in env;
  let [dir, index] = [cwd, 0];
  for (let word; (word = args[index])?.value.startsWith("-"); index++) {
    const [name = "", joined] = word.value.split(/(?<=^--[\w-]+)=/);
    const value = joined !== undefined
      ? { ...word, value: joined }
      : TAKES_VALUE.includes(name)
      ? args[++index]
      : undefined;
    if (name === "-C") dir = value && pathOf(value, dir);
    if (name === "-c" && value?.value.startsWith("alias.")) settings.push("-c", value.value);
    if (name === "--git-dir") gitDir = value;
    if (name === "--work-tree") isRedirected = true;
  }
  const located = gitDir && pathOf(gitDir, dir);
  const verb = args[index] ?? { value: "help", isKnown: true };
  const git = {
    verb: verb.isKnown ? verb.value : undefined,
    args: args.slice(index + 1),
    dir: gitDir ? located && dirname(`${located.replace(/\/\.git$/, "")}/.git`) : dir,
    isRedirected: isRedirected || gitDir !== undefined,
  };
  return { git, options: args.slice(0, index), settings };
}

export function opensPullRequest({ program, args }: ShellCommand): boolean {
  const words = args.map(({ value }) => value);
  const [noun, verb] = words.filter((word, index) =>
    !word.startsWith("-") && !/^(-R|--repo)$/.test(words[index - 1] ?? "")
  );
  return program === "gh" && noun === "pr" && (verb === "create" || verb === "new") &&
    !words.some((word) => ["--help", "-h"].includes(word));
}

export interface CommitOptions {
  /** Single letters and long names, each with its dashes. */
  flags: Set<string>;
  paths: Argument[];
}

const COMMIT_VALUE = new RegExp(
  "^(?:-[mFCct]|--(?:message|file|author|date|template|fixup|squash|cleanup|trailer|re(?:use|edit)-message))$",
);

/** Tells the options of `git commit` from their values, so that `-m "--dry-run"` is only a message. */
export function commitOptions(args: readonly Argument[]): CommitOptions {
  const options: CommitOptions = { flags: new Set(), paths: [] };
  for (let index = 0, word; (word = args[index]); index++) {
    const { value } = word;
    if (value === "--") return { ...options, paths: [...options.paths, ...args.slice(index + 1)] };
    if (!value.startsWith("-")) {
      options.paths.push(word);
      continue;
    }
    // In a cluster such as `-am`, what follows a letter that takes a value is that value.
    const [cluster = ""] = /^--[^=]*|^-[^mFCctSu]*.?/s.exec(value) ?? [];
    const flags = value.startsWith("--") ? [cluster] : [...cluster.slice(1)].map((letter) => `-${letter}`);
    for (const flag of flags) options.flags.add(flag);
    if (cluster === value && COMMIT_VALUE.test(flags.at(-1) ?? "")) index++;
  }
  return options;
}
