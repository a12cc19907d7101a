// A cheap look at a command's words, which tells whether the shell parser is wanted. It errs towards yes.

/** Git's own commands that neither commit nor discard. No alias can take one of these names. */
export const PLAIN_GIT_VERBS: readonly string[] =
  ("add apply blame branch cat-file check-ignore describe diff fetch grep log ls-files ls-tree mv remote " +
    "rev-list rev-parse rm shortlog show status").split(" ");

const OTHER_GIT = new RegExp(
  `\\bgit(?![\\w.-]| +(?:${PLAIN_GIT_VERBS.join("|")})(?![\\w-]))|\\b(?:gh|publish)\\b`,
);

/** Whether it may commit, publish or discard work. */
export function mayShip(script: string): boolean {
  return OTHER_GIT.test(unquoted(script));
}

/** Whether it may run the harness, or name one of its files. */
export function mayTouchHarness(script: string, feature: string): boolean {
  const text = unquoted(script);
  return /harness|\.claude|specs\/_/i.test(text) || text.includes(`specs/${feature}`);
}

/** Only a nudge hangs on this, so the start of a long script is enough. */
export function maySearch(script: string): boolean {
  return /\brg\b|grep\b.{0,500} -(?:[a-z]*r|-recursive)/i.test(script.slice(0, 10_000));
}

function unquoted(script: string): string {
  return script.replace(/\\\n|["'\\]/g, "");
}
