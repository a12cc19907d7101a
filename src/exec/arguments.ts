// Narrows an approved check to a few tests, without letting the arguments become a new command.
import { parse } from "unbash";
import { shellWord } from "../core/text.ts";
import { programName, wordsOf } from "./shell/words.ts";

/** Programs that would read an argument as code, a variable or another target. */
const EVALUATES = /^(?:eval|xargs|ssh|find|g?make|just|task|rake|concurrently)$/;
const SHELL = /^(?:ba|da|z|k)?sh$/;
/** Programs that, as the last word, would run whatever the argument names. */
const LAUNCHER =
  /^(?:(?:ba|da|z|k)?sh|node|deno|bunx?|python[\d.]*|ruby|perl|np[mx]|pnpm|yarn|go|cargo|env|exec|sudo|run|-m)$/;

/**
 * The command with `args` added, as literal words, to its last program. Undefined if they cannot safely be: the
 * command is more than programs joined by `&&`, or its last program would evaluate them.
 */
export function withArguments(command: string, args: readonly string[]): string | undefined {
  if (args.length === 0) return command;
  const { commands: [statement, ...others], errors } = parse(command);
  if (!statement || statement.background || others.length > 0 || errors?.length) return undefined;
  const chain = statement.command;
  const last = chain.type === "AndOr" && !chain.operators.includes("||") ? chain.commands.at(-1) : chain;
  if (last?.type !== "Command" || last.redirects.some(({ type }) => type === "HereDoc")) return undefined;
  const words = wordsOf(last).map(programName);
  const isEvaluated = words.some((word, index) =>
    (EVALUATES.test(word) && words[index - 1] !== "deno") ||
    (SHELL.test(word) && /^-\w*c/.test(words[index + 1] ?? ""))
  );
  const head = command.slice(0, last.end);
  if (words.length === 0 || isEvaluated || LAUNCHER.test(words.at(-1) ?? "") || head.endsWith("\\")) {
    return undefined;
  }
  if (args.some((arg) => arg.includes("\0"))) return undefined;
  const needsDashes = (words.includes("npm") || words.includes("--run") && words[0] === "node") &&
    !words.includes("--");
  return [head, ...needsDashes ? ["--"] : [], ...args.map(shellWord)].join(" ") + command.slice(last.end);
}

/** Options by what they do, spelled in lower case and without dashes. */
const UNSAFE_OPTIONS: Record<string, RegExp> = {
  "evaluates code": /^(?:eval|print|call|interactive|pdb\w*|inspect\w*)$/,
  "runs another program":
    /^(?:exec\w*|toolexec|vettool|\w*(?:ld|gc|asm)flags|compiler|scriptshell|shell|tx|nodeoptions?|jvmargs)$/,
  "loads code from outside the tests":
    /^(?:require|import|preload|file|(?:experimental)?loader|plugins?|\w*setup\w*|globalteardown|(?:test)?runner|(?:test)?env(?:ironment)?|transform|resolver|preset|test(?:sequencer|resultsprocessor)|modulenamemapper|overlay|initscript|pyargs|ui)$/,
  "replaces the approved configuration":
    /^(?:\w*config(?:file)?|overrideini|rootdir|root|confcutdir|envfile\w*|importmap|manifestpath|modfile|settings\w*|buildfile|projectdir|define|systemprop|prefix|cwd|allow\w+)$/,
  "overwrites files": /^(?:basetemp|update\w*)$/,
};
const UNSAFE_LETTERS = /^-[qvxsl]*[eprcoCIZfuAP]/;
/** Go spells these with one dash, and Maven selects tests by properties. */
const SELECTS =
  /^-(?:run|race|count|cover|cpu|parallel|short|shuffle|skip|failfast|fullpath|pl|D(?:it\.)?test|Dgroups|D(?:surefire\.)?failIfNo\w+)(?:=|$)/;

/** Why the argument would make a test run do more than run tests, as words that follow it; or undefined. */
export function unsafeArgument(arg: string): string | undefined {
  if (/\p{Cc}/u.test(arg)) return "holds a control character";
  if (/\$[({]|`/.test(arg)) return "holds a substitution that a script could expand";
  const [, option, value = ""] = /^(?:--?([^=]*)=?)?(.*)/s.exec(arg) ?? [];
  if (/^(?:data|file|https?|npm|jsr):/i.test(value)) return "names code by URL";
  if (option === undefined) {
    if (arg.startsWith("@")) return "reads more arguments from a file";
    if (/^[A-Z_][A-Z\d_]*=/.test(arg)) return "sets a variable";
    if (/^[\w.-]+(?::[\w.-]+)+$/.test(arg) && !/:\d+$/.test(arg)) return "names a build plugin's goal";
    return /^\/.*[^/]\.\w+$|(?:^|\/)\.\.(?:\/|$)/.test(arg)
      ? "names a path outside the repository"
      : undefined;
  }
  if (SELECTS.test(arg)) return undefined;
  const name = option.toLowerCase().replace(/\..*|[-_]/g, "");
  if (/reporters?$/.test(name) && !/^[a-z-]+$/.test(value)) {
    return "may load a module: write it as --reporter=name";
  }
  const reason = Object.entries(UNSAFE_OPTIONS).find(([, pattern]) => pattern.test(name))?.[0];
  if (reason) return reason;
  if (/^-[DR]/.test(arg)) return "sets a property or reporter that can load code";
  return UNSAFE_LETTERS.test(arg) ? "loads code or settings in some runners: use the long option" : undefined;
}
