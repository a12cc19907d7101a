// Checks a checkout against its rules.
import { covers } from "../../core/footprint.ts";
import { plural } from "../../core/text.ts";
import type { Repository } from "../../exec/git/repository.ts";
import { type Change, type ChangeOptions, openChange } from "./change.ts";
import { loadRules, type Rules } from "./rules_file.ts";
import { describeViolation, findViolations, reviewGlobs, type Violation } from "./violations.ts";

export interface CheckOptions extends ChangeOptions {
  /** A commit or tree. What was already broken there is not reported. */
  against?: string;
  /** Absolute, or relative to `dir`. */
  rulesFile?: string;
}

export interface CheckResult {
  /** Null if there is no rules file, and so nothing to break. */
  rules_file: string | null;
  against: string | null;
  violations: Violation[];
  /** How many are left out because they were there before. */
  existing: number;
  /** The number of source files in each layer. */
  layers: Record<string, number>;
  warnings: string[];
}

const VIOLATIONS_SHOWN = 50;

export async function checkRules(repository: Repository, options: CheckOptions = {}): Promise<CheckResult> {
  const { dir = repository.root, against, rulesFile } = options;
  const rules = loadRules(dir, rulesFile);
  return rules
    ? checkChange(rules, await openChange(repository, against ?? "HEAD", options), against)
    : noRules(against);
}

export function noRules(against: string | undefined): CheckResult {
  return {
    rules_file: null,
    against: against ?? null,
    violations: [],
    existing: 0,
    layers: {},
    warnings: [],
  };
}

/** Without `against` every violation is reported, but a frozen path still keeps the dependents it had. */
export function checkChange(
  rules: Rules,
  { before, after, formerPath }: Change,
  against?: string,
): CheckResult {
  const sources = [...after.files.keys()];
  const warnings = reviewGlobs(rules, sources, [...after.listing.files.keys()]);
  const all = findViolations(rules, after);
  // Neither the line nor the size is part of it, so that editing around an old violation does not make it new.
  const identity = ({ rule, index, file, target = "", symbol }: Violation, pathOf = (path: string) => path) =>
    JSON.stringify([rule, index, pathOf(file), pathOf(target), symbol]);
  const excused = (all.length > 0 ? findViolations(rules, before) : [])
    .filter(({ rule }) => against !== undefined || rule === "no_new_dependents");
  const known = Map.groupBy(excused, (violation) => identity(violation));
  const violations = all.filter((violation) => !known.get(identity(violation, formerPath))?.pop());
  const sizes = Object.entries(rules.layers)
    .map(([name, globs]) => [name, sources.filter((path) => covers(globs, path)).length]);
  return {
    rules_file: rules.file,
    against: against ?? null,
    violations,
    existing: all.length - violations.length,
    layers: Object.fromEntries(sizes),
    warnings,
  };
}

export function renderCheck({ violations, against, existing }: CheckResult): string {
  const count = plural(violations.length, against === null ? "violation" : "new violation");
  const summary = against === null ? count : `${count} against ${against}`;
  const old = against !== null && existing > 0 ? `; ${existing} already there` : "";
  return [...firstFew(violations.map(describeViolation)), summary + old].join("\n");
}

/** These reports go into prompts, where a thousand lines would cost more than they say. */
export function firstFew(lines: string[]): string[] {
  const rest = lines.length - VIOLATIONS_SHOWN;
  return rest > 0 ? [...lines.slice(0, VIOLATIONS_SHOWN), `… ${rest} more; --json lists them all`] : lines;
}
