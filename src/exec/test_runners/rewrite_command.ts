// Finds the test runners in a command line, through launchers and scripts, and puts other words in their place.
import { basename, isAbsolute, join } from "node:path";
import { type Command, parse, type SyntaxNode } from "unbash";
import { shellWord } from "../../core/text.ts";
import { type Arg, texts } from "./arguments.ts";
import { RUNNERS } from "./runners.ts";
import { type Script, scriptCall } from "./scripts.ts";
import type { Call, Plan, TestRunner } from "./test_runner.ts";
import type { Tree } from "./tree.ts";

export interface Step extends Plan {
  /** If set, the runner's failure makes this file, and does not stop the command. */
  failed?: string;
}

export interface Rewriter {
  tree: Tree;
  /** Leaves out what judges the code in other ways than by its tests: linters, coverage, and post-scripts. */
  testsOnly: boolean;
  /** With no plan, the runner is left out. */
  runner(runner: TestRunner, call: Call): Step | undefined;
  /** Told of each step that is kept as it is, and may run tests of its own. */
  unknown(): void;
  /** Returns the path of a shell that runs these scripts. */
  saveShell(scripts: Script[]): string;
}

/** Programs that start the one that a later word names. */
const LAUNCHER =
  /^(?:env|cross-env|dotenv|timeout|nice|xvfb-run|npx|bunx|(?:npm|pnpm) exec|pnpm|yarn|node|c8|nyc|(?:uv|poetry|pipenv|pdm|rye|coverage) run|uvx|python[\d.]*) /;
/** A launcher's options whose value may be a runner's name, and those that change the folder. */
const NAMES_PACKAGE = /^(?:--with|--group|--extra|--package|-p|--from|add|install)$/;
const MOVES =
  / (?:--directory|--chdir|--cwd|--dir|--filter|--recursive|(?:--)?workspaces?|-[CF])[= ]|^pnpm -r /;
const LINTER =
  /^(?:eslint|prettier|standard|semistandard|xo|biome|oxlint|jshint|tslint|stylelint|tsd|knip|tsc (?:.* )?--noEmit|(?:c8|nyc|coverage) (?:report|check-coverage)|deno (?:lint|fmt|check)|(?:-m )?(?:ruff|flake8|pylint|black|isort|mypy|pyright)|go vet|gofmt|golangci-lint|staticcheck|cargo (?:clippy|fmt)) /;
const NO_TESTS = /^(?:cd|echo|true|export|set|mkdir|rm|cp|tee|tsc) /;
const LEFT_OUT = "true";

/** `within` lists the scripts that led here, since one may run itself. */
export function rewriteCommand(
  command: string,
  rewriter: Rewriter,
  top = ".",
  within: string[] = [],
): string {
  const edits: { pos: number; end: number; text: string }[] = [];
  /** Returns the folder that the shell is in afterwards, if that can be known. */
  const visit = (node: SyntaxNode, cwd: string | undefined): string | undefined => {
    switch (node.type) {
      case "Statement":
        return visit(node.command, cwd);
      case "BraceGroup":
        return visit(node.body, cwd);
      case "Subshell":
        visit(node.body, cwd);
        return cwd;
      case "Script":
      case "CompoundList":
      case "AndOr":
      case "Pipeline":
        return (node.commands as readonly SyntaxNode[]).reduce((folder, child) => visit(child, folder), cwd);
    }
    if (
      node.type !== "Command" || cwd === undefined || node.redirects.some(({ type }) => type === "HereDoc")
    ) {
      rewriter.unknown();
      return cwd;
    }
    if (node.name?.value === "cd") {
      const to = wordsOf(node)[1]?.value ?? "~";
      return /[$`*]|^[~-]/.test(to) || isAbsolute(to) ? undefined : join(cwd, to).replace(/\/$/, "");
    }
    const text = rewriteStep(node, cwd, rewriter, within);
    const redirects = node.redirects.map(({ pos, end }) => command.slice(pos, end));
    if (text) edits.push({ pos: node.pos, end: node.end, text: [text, ...redirects].join(" ") });
    return cwd;
  };
  const script = parse(command);
  if (script.errors?.length) rewriter.unknown();
  else visit(script, top);
  return edits.reduceRight((all, { pos, end, text }) => all.slice(0, pos) + text + all.slice(end), command);
}

function wordsOf({ name, args }: Command): Arg[] {
  return name
    ? [name, ...args.map((arg) => arg.type === "Word" ? arg : { text: arg.text, value: arg.text })]
    : [];
}

/** The words as the patterns of programs expect them. */
function line(words: Arg[]): string {
  return words.map(({ value }) => `${(value.startsWith("-") ? value : basename(value)).replace(/\s/g, "_")} `)
    .join("");
}

/** Undefined if the step stays as it is. */
function rewriteStep(step: Command, cwd: string, rewriter: Rewriter, within: string[]): string | undefined {
  const { tree, testsOnly } = rewriter;
  const words = wordsOf(step);
  const variables = step.prefix.flatMap((part) => part.type === "Assignment" ? [part.text] : []);
  const starts = LAUNCHER.test(line(words)) ? words.length : 1;
  for (let at = 0; at < starts && !MOVES.test(line(words.slice(0, at))); at++) {
    if (NAMES_PACKAGE.test(words[at - 1]?.value ?? "")) continue;
    const rest = words.slice(at);
    const launcher = words.slice(0, at);
    const head = [...variables, ...texts(testsOnly ? withoutCoverage(launcher) : launcher)];
    if (LINTER.test(line(rest))) return testsOnly ? LEFT_OUT : undefined;

    for (const runner of RUNNERS) {
      const length = (runner.program.exec(line(rest))?.[0].split(" ").length ?? 1) - 1;
      const args = rest.slice(length);
      if (length === 0 || runner.runsTests?.(args.map(({ value }) => value)) === false) continue;
      const plan = rewriter.runner(runner, { program: rest.slice(0, length), args, cwd, tree });
      if (!plan) return LEFT_OUT;
      const run = teed([...head, ...plan.words].join(" "), plan.tee);
      return plan.failed ? `( ${run} || echo 1 > ${shellWord(plan.failed)} )` : run;
    }

    const call = scriptCall(rest, cwd, tree);
    if (!call) continue;
    const changed = call.scripts.flatMap((script) => {
      const id = `${script.name} ${script.cwd}`;
      if (within.includes(id)) return [];
      const text = testsOnly && script.isAfter
        ? LEFT_OUT
        : rewriteCommand(script.text, rewriter, script.cwd, [...within, id]);
      return text === script.text ? [] : [{ ...script, text }];
    });
    if (!changed[0]) return undefined;
    if (call.inline) return [...head, ...call.inline(changed[0].text)].join(" ");
    const shell = shellWord(rewriter.saveShell(changed));
    return [`npm_config_script_shell=${shell} pnpm_config_script_shell=${shell}`, ...head, ...texts(rest)]
      .join(" ");
  }
  if (words.length > 0 && !NO_TESTS.test(line(words))) rewriter.unknown();
  return undefined;
}

/** A few tests never reach a threshold of coverage. */
function withoutCoverage(launcher: Arg[]): Arg[] {
  const at = launcher.findIndex(({ value }) => /^(?:c8|nyc)$/.test(basename(value)));
  return at < 0 ? launcher : launcher.slice(0, at);
}

/** A pipe loses the exit code, and `pipefail` is not in every shell. */
function teed(command: string, tee: Plan["tee"]): string {
  if (!tee) return command;
  const [copy, code] = [shellWord(tee.path), shellWord(`${tee.path}.exit`)];
  const run = `(${command}${tee.stderr ? " 2>&1" : ""} && echo 0 > ${code} || echo $? > ${code})`;
  return `( ${run} | tee ${copy}${tee.filter ? ` | ${tee.filter}` : ""}; exit $(cat ${code}) )`;
}
