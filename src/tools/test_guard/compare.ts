// Follows each test from one tree to the next, through moves, renames and edits.
import { oneLine } from "../../core/text.ts";
import type { GuardFinding } from "./finding.ts";
import type { Mark } from "./languages/reader.ts";
import { type TestCase, WHOLE_FILE } from "./test_cases.ts";

/** Whether a runner that found tests in the first file would miss them in the second. */
export type IsLost = (from: string, to: string) => boolean;

/** What makes two tests the same one, surest first. An empty key matches nothing. */
const IDENTITIES: ((test: TestCase) => string)[] = [
  ({ file, fullName, body }) => [file, fullName, ...body].join("\0"),
  ({ file, fullName }) => `${file}\0${fullName}`,
  ({ name, body }) => [name, ...body].join("\0"),
  ({ fullName }) => fullName === WHOLE_FILE ? "" : fullName,
  ({ body }) => body.join("\0"),
  ({ file, name }) => `${file}\0${name}`,
];

/** The share of its words that a test must keep when it is both renamed and edited. */
const LIKENESS = 0.5;
const BOILERPLATE =
  /^(?:assert\w*|expect|require|to[A-Z]\w*|(?:deep|strict|deepStrict)?[eE]qual|ok|is|not|[tT]rue|t|self|this|const|let|var|await|async|return|if|new|end|done|pass|plan|Parallel|Log|Errorf?|Fatalf?|test|it)$/;

export function compareTests(before: TestCase[], after: TestCase[], isLost: IsLost): GuardFinding[] {
  const origins = pair(before, after, isLost);
  const successors = new Map([...origins].map(([now, was]) => [was, now]));
  const deletions = before.flatMap((was): GuardFinding[] => {
    const detail = loss(was, successors.get(was), after, isLost);
    return detail ? [{ file: was.file, kind: "deleted", subject: was.fullName, detail }] : [];
  });
  const markings = after.flatMap((now): GuardFinding[] => {
    const was = origins.get(now);
    const mark = now.marks.find((mark) => was ? isAdded(mark, was) : isSuspect(mark, now));
    if (!mark) return [];
    const detail = `is ${mark.kind} by \`${oneLine(mark.text)}\``;
    return [{ file: now.file, kind: mark.kind, subject: now.fullName, detail }];
  });
  return [...deletions, ...markings];
}

function loss(
  was: TestCase,
  now: TestCase | undefined,
  after: TestCase[],
  isLost: IsLost,
): string | undefined {
  if (was.body.length === 0 && was.marks.length > 0) return undefined;
  if (now) {
    if (isLost(was.file, now.file)) return `was moved to ${now.file}, where the checks do not find it`;
    return substance(now) < substance(was) ? "was emptied" : undefined;
  }
  const isRecast = after.some(({ file, rows }) =>
    file === was.file && (was.name === WHOLE_FILE || rows?.has(was.name))
  );
  return isRecast ? undefined : "was removed, commented out or renamed so that it no longer runs";
}

function isAdded(mark: Mark, was: TestCase): boolean {
  return !was.marks.some(({ kind, condition }) =>
    kind === mark.kind && (condition === undefined || condition === mark.condition)
  );
}

/** A new test may be for one platform only, or be a to-do with no body. */
function isSuspect({ kind, condition }: Mark, test: TestCase): boolean {
  return kind === "focused" || (condition === undefined && test.body.length > 0);
}

/** Each later test's earlier self. */
function pair(before: TestCase[], after: TestCase[], isLost: IsLost): Map<TestCase, TestCase> {
  const origins = new Map<TestCase, TestCase>();
  const unpaired = new Set(before);
  const free = (): TestCase[] => after.filter((test) => !origins.has(test));
  function link(was: TestCase, now: TestCase | undefined): void {
    if (!now) return;
    origins.set(now, was);
    unpaired.delete(was);
  }
  for (const identity of IDENTITIES) {
    const groups = Map.groupBy(free(), identity);
    groups.delete("");
    for (const was of unpaired) {
      const group = groups.get(identity(was))?.filter((now) => !origins.has(now)) ?? [];
      link(was, group.find((now) => !isLost(was.file, now.file)) ?? group[0]);
    }
  }
  const candidates = free().map((now) => ({ now, words: vocabulary(now) }));
  const likely = [...unpaired].flatMap((was) => {
    const own = vocabulary(was);
    return candidates
      .map(({ now, words }) => ({
        was,
        now,
        score: 2 * own.intersection(words).size / (own.size + words.size),
      }))
      .filter(({ score }) => score > LIKENESS);
  });
  for (const { was, now } of likely.sort((a, b) => b.score - a.score)) {
    if (unpaired.has(was) && !origins.has(now)) link(was, now);
  }
  return origins;
}

function vocabulary({ name, body }: TestCase): Set<string> {
  const named = name.replace(/(?<=\p{Ll})(?=\p{Lu})/gu, " ").toLowerCase().split(/[^\p{L}\p{N}]+/u);
  return new Set([...named, ...body].filter(isTelling));
}

function isTelling(token: string): boolean {
  return /[\p{L}\p{N}]/u.test(token) && !BOILERPLATE.test(token);
}

/** 0 for no body, 1 for one like `assert(true)`, 2 for one that exercises something. */
function substance({ body }: TestCase): number {
  return Number(body.length > 0) + Number(body.some(isTelling));
}
