// What a shell script would run, read with a real parser. Nothing is executed.
import { basename, isAbsolute, join, resolve } from "node:path";
import { type Command, type CommandArgument, forEachChild, parse, type SyntaxNode } from "unbash";
import { HarnessError } from "../../core/error.ts";
import { exists } from "../system/files.ts";
import { homeFolder, ownSpelling } from "../system/platform.ts";

export interface ShellCommand {
  /** The name without its folder, and past wrappers such as `env`. Empty for a bare redirection. */
  program: string;
  args: Argument[];
  /** Undefined if it depends on something that only running the script would tell. */
  cwd: string | undefined;
  /** The variables that are set for this command alone. */
  env: Record<string, string>;
  /** The targets of its output redirections. */
  outputs: Argument[];
}

export interface Argument {
  value: string;
  /** False if it holds a variable or a substitution. */
  isKnown: boolean;
}

const SHELLS = ["sh", "bash", "dash", "zsh", "ksh"];
const WRAPPERS = "builtin command doas env exec find nice nohup npx setsid stdbuf sudo time timeout xargs"
  .split(" ");
/** A wrapper's own options differ from one to the next, so its command is known by name. */
const WRAPPED = [...SHELLS, ..."agent-harness cd eval gh git tee".split(" ")];
const EXPANSIONS = /^(?:Simple|Parameter|Command|Arithmetic)Expansion$|^ProcessSubstitution$/;
const SUBSHELLS = ["Subshell", "CommandExpansion", "ProcessSubstitution", "Pipeline"];
const MAX_NESTING = 8;
/** Of the syntax tree. Not far below this the parser stops looking, and would hide a command. */
const MAX_DEPTH = 200;
export const MAX_SCRIPT_LENGTH = 250_000;

/** In the order in which they would run, with those inside `$( )`, `bash -c` and `eval`. */
export function commandsIn(script: string, start: string | undefined, nesting = 0): ShellCommand[] {
  if (nesting > MAX_NESTING) throw unreadable("nests shells too deeply to be read");
  if (script.length > MAX_SCRIPT_LENGTH) {
    throw unreadable(`is over the limit of ${MAX_SCRIPT_LENGTH} characters`);
  }
  const found: ShellCommand[] = [];
  let cwd = start;

  function visit(node: SyntaxNode, depth: number): void {
    if (depth > MAX_DEPTH) throw unreadable("is nested too deeply to be read");
    const before = cwd;
    forEachChild(node, (child) => visit(child, depth + 1));
    if (node.type === "Command") take(node);
    if (node.type === "Redirected") {
      found.push({ program: "", args: [], cwd: before, env: {}, outputs: outputsOf(node) });
    }
    if (SUBSHELLS.includes(node.type)) cwd = before;
    // Past an `&&` chain, a `cd` that fails leaves the next command where it was.
    else if (node.type === "Statement" && cwd !== before && cwd && !exists(cwd) && !mayCreate(cwd)) {
      cwd = undefined;
    }
  }

  function mayCreate(folder: string): boolean {
    return found.some(({ program, args, cwd }) =>
      (program === "mkdir" || program === "git") && args.some((arg) => pathOf(arg, cwd) === folder)
    );
  }

  function take(node: Command): void {
    const words = [...node.name ? [node.name] : [], ...node.args].map(argumentOf);
    const at = WRAPPERS.includes(basename(words[0]?.value ?? ""))
      ? Math.max(0, words.findIndex(({ value }) => WRAPPED.includes(basename(value))))
      : 0;
    const settings = [
      ...node.prefix.filter((it) => it.type === "Assignment").map(argumentOf),
      ...words.slice(0, at),
    ];
    const env = Object.fromEntries(
      settings.map(({ value }) => value.split(/=(.*)/s)).filter((it) => it.length > 1),
    );
    const [program, args] = [basename(words[at]?.value ?? ""), words.slice(at + 1)];
    const inner = innerScript(program, args, node);
    const outputs = outputsOf(node);
    if (inner === undefined) found.push({ program, args, cwd, env, outputs });
    else found.push({ program: "", args: [], cwd, env, outputs }, ...commandsIn(inner, cwd, nesting + 1));
    if (["cd", "pushd", "popd"].includes(program)) {
      const target = args.find(({ value }) => !value.startsWith("-"));
      cwd = target && pathOf(target, cwd);
    }
  }

  visit(parse(script), 0);
  return found;
}

export function unreadable(cause: string): HarnessError {
  return new HarnessError("refusal", `The command ${cause}`, { hint: "split it into simpler commands" });
}

/** The absolute path that an argument names, if that can be told. */
export function pathOf({ value, isKnown }: Argument, cwd: string | undefined): string | undefined {
  if (!isKnown) return undefined;
  if (/^~(\/|$)/.test(value)) return join(homeFolder() ?? "/", value.slice(1));
  return isAbsolute(value) || cwd ? resolve(cwd ?? "/", ownSpelling(value)) : undefined;
}

function innerScript(program: string, args: Argument[], { redirects }: Command): string | undefined {
  if (program === "eval") return args.map(({ value }) => value).join(" ");
  if (!SHELLS.includes(program)) return undefined;
  const flag = args.findIndex(({ value }) => /^-[a-z]*c[a-z]*$/.test(value));
  if (flag >= 0) return args.slice(flag + 1).find(({ value }) => !value.startsWith("-"))?.value;
  if (args.some(({ value }) => !value.startsWith("-"))) return undefined;
  return redirects.flatMap((it) =>
    it.type === "HereDoc" ? it.body.text : it.type === "HereString" ? it.target?.value ?? [] : []
  ).at(-1);
}

function argumentOf(word: CommandArgument): Argument {
  if (word.type === "Word") return { value: word.value, isKnown: !expands(word) };
  const value = word.value.type === "Word" ? `${word.name}=${word.value.value}` : word.text;
  return { value, isKnown: !expands(word) };
}

function expands(node: SyntaxNode): boolean {
  let found = EXPANSIONS.test(node.type);
  forEachChild(node, (child) => found ||= expands(child));
  return found;
}

function outputsOf({ redirects }: Pick<Command, "redirects">): Argument[] {
  return redirects.flatMap((it) => {
    if (it.type !== "Redirect" || !it.target || !it.operator.includes(">")) return [];
    const isFile = it.target.value !== "/dev/null" &&
      !(it.operator === ">&" && /^[\d-]+$/.test(it.target.value));
    return isFile ? [argumentOf(it.target)] : [];
  });
}
