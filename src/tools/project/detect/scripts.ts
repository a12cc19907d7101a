// Picks the checks among a project's named scripts or tasks, and never one that does more than check.
import type { Checks, Command } from "./toolchain.ts";

/** The names that projects give to each check, best first. */
const NAMES: Record<string, string[]> = {
  test: ["test", "tests", "test:ci", "test-ci", "test:unit", "test-unit"],
  lint: ["lint", "lint:check", "lint-check"],
  typecheck: ["typecheck", "type-check", "check-types", "check:types"],
  check: ["check"],
};

const NO_CHECK = [
  /(?<![\w/.-])(?:deploy|publish|release|upload|watch|fix|sudo|ssh|scp|nodemon|ptw)(?![\w/=-]|\.(?!sh\b))/,
  /\/(?:deploy|publish|release)(?:\.sh)?(?:\s|$)/,
  /\s--(?:fix|write|apply|watch|watchAll|bless|auto-?correct(?:-all)?|update-?[sS]napshots?|snapshot-update)(?:=true)?(?![\w=-])/,
  /\b(?:git|docker) (?:push|commit)\b|\b(?:terraform|kubectl) apply\b|\bphpcbf\b/,
  /\b(?:gofmt|goimports|gofumpt|prettier|tsc)\b[^;&|]* -w\b|\b(?:jest|vitest)\b[^;&|]* -u\b|\brubocop\b.* -[aA]\b/,
  // These rewrite the files unless they are told not to.
  /(?<![\w-])(?:black|isort|ruff format|(?:cargo|deno|go) fmt|dotnet format)(?![\w-])(?![^;&|]*\s(?:--(?:check|diff|verify)|-c\b))/,
];

/** Whether no line of the script ships anything, rewrites files or runs for ever. */
export function onlyChecks(script: string): boolean {
  return script.split("\n").map((line) =>
    line.replace(/(?:^|\s)#.*|\b(?:echo|printf)\s+(?:"[^"]*"|'[^']*'|[^;&|]*)/g, "")
  )
    .every((line) => !NO_CHECK.some((pattern) => pattern.test(line)));
}

/** Each script's text by its name, with the names of those that it needs first. */
export type Scripts = ReadonlyMap<string, string>;

export function scriptChecks(
  scripts: Scripts,
  runner: string,
  source: string,
  isUsable = onlyChecks,
): Checks {
  const isCheck = (name: string): boolean => {
    const text = scripts.get(name);
    return !!text?.trim() && !text.includes("no test specified") && isUsable(withCalled(scripts, name));
  };
  const checkOf = (names: string[]): Command | undefined =>
    names.length > 0
      ? { command: names.map((name) => `${runner} ${name}`).join(" && "), source, isScript: true }
      : undefined;
  const checks = Object.fromEntries(
    Object.entries(NAMES).map(([check, names]) => [check, checkOf(names.filter(isCheck).slice(0, 1))]),
  );
  // A test script that also formats the code may leave the tests themselves to scripts of their own.
  const parts = [...new Set(scripts.get("test")?.match(/(?<!\S)test[:-]\S+/g))];
  return { ...checks, test: checks.test ?? (parts.every(isCheck) ? checkOf(parts) : undefined) };
}

/** The script, and every other that it may start. */
function withCalled(scripts: Scripts, name: string): string {
  const reached = new Set([name]);
  for (const each of reached) {
    // A word that starts a command and has options is a program, though a script may have its name.
    const words = scripts.get(each)?.replace(/(?<![\w:])npm:|(?<=^|&& |\|\| |; )[\w-]+(?= -)/gm, "")
      .match(/[\w:.*/-]+/g) ?? [];
    for (const other of scripts.keys()) {
      const isCalled = words.some((word) =>
        word === other || (/:\*+$/.test(word) && other.startsWith(word.replace(/\*+$/, "")))
      );
      if (isCalled || other === `pre${each}` || other === `post${each}`) reached.add(other);
    }
  }
  return [...reached].map((each) => scripts.get(each)).join("\n");
}

/** The scripts of a manifest's table, where each is a string, a list of steps, or an object that holds them. */
export function scriptsIn(table: Record<string, unknown>): Scripts {
  const textOf = (value: unknown): string =>
    typeof value === "string" ? value : Object.entries(value ?? {})
      .filter(([key]) => !/^(?:desc|description|summary|sources)$/.test(key)).map(([, it]) => textOf(it))
      .join("\n");
  return new Map(Object.entries(table).map(([name, value]) => [name, textOf(value)]));
}
