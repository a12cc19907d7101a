// A proof's arguments may select tests, and do nothing else.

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
