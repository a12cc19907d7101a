// Finds the artifact in an agent's reply, whatever prose or fences came with it.
import { createScanner, parse, type ParseError } from "jsonc-parser";
import { z } from "zod";
import { normalizeText, oneLine } from "../text.ts";
import type { Verdict } from "../verdict.ts";
import { criterionIds } from "./discovery.ts";
import { describeIssues } from "./json_file.ts";
import { outline, swallowsFence, textWithout } from "./markdown.ts";

/** A reply's artifact, or what has to be repaired. */
export type Parsed<T> = { value: T; problems?: undefined } | { problems: string[] };

/** The document alone: without a remark before its title, or a fence around all of it. */
export function documentIn(reply: string): string {
  const text = normalizeText(reply).trim();
  const opening = /^(?:(#{1,6} )|`{3,} *task|VERSION-IMPACT:)/im.exec(text);
  if (!opening) return `${text}\n`;
  const preface = text.slice(0, opening.index);
  // A fence that the preface leaves open is around the document.
  const fences = [...preface.matchAll(/^(`{3,}).*/gm)];
  const wrapper = fences.length % 2 === 1 ? fences.at(-1) : undefined;
  const afterWrapper = wrapper ? wrapper.index + wrapper[0].length : 0;
  const start = opening[1] ? opening.index : afterWrapper;
  // Models nest fences of the same length, so the wrapper ends at the last one, not the first.
  const close = wrapper ? text.lastIndexOf(`\n${wrapper[1]}`) : -1;
  return `${text.slice(start, close > start ? close : undefined).trim()}\n`;
}

/** Parts a planner's reply into the plan and the files of its `contract` fences. */
export function planIn(reply: string): Parsed<{ plan: string; contracts: Record<string, string> }> {
  const document = outline(documentIn(reply));
  const fences = document.fences.filter(({ info }) => /^contract\b/i.test(info));
  const contracts = new Map<string, string>();
  const taken = new Set<string>();
  const problems: string[] = [];
  for (const fence of fences) {
    const given = fence.info.replace(/^contract[\s:-]*(contracts\/)?/i, "").replace(/^(["'])(.*)\1$/, "$2");
    const name = given.includes(".") ? given : `${given}.md`;
    if (!/^[\p{L}\p{N}][\p{L}\p{N}._-]{0,99}$/u.test(name)) {
      problems.push(
        `A contract needs a plain file name, as in \`\`\`contract cancel-api.md, not "${oneLine(given)}"`,
      );
    } else if (taken.has(name.toLowerCase())) {
      problems.push(`Two contracts are named ${name}`);
    } else if (swallowsFence(fence)) {
      problems.push(`The contract ${name} holds a code fence, so its own fence needs more backticks`);
    }
    taken.add(name.toLowerCase());
    contracts.set(name, fence.content);
  }
  if (problems.length > 0) return { problems };
  return { value: { plan: `${textWithout(document, fences)}\n`, contracts: Object.fromEntries(contracts) } };
}

const word = z.string().trim().toLowerCase();

/** A review as models and the older tool write it. A severity that is not plainly minor is an error. */
export const reviewSchema = z.object({
  status: word.pipe(z.enum(["pass", "fail"])),
  failure_class: word.nullish(),
  repeat_finding: z.boolean().nullish(),
  findings: z.array(z.object({
    id: z.coerce.string().nullish(),
    severity: word.nullish(),
    file: z.string().nullish(),
    detail: z.string(),
  })).nullish(),
  rulings: z.array(z.object({
    test: z.string(),
    fault: word.pipe(z.enum(["code", "test"])).nullish(),
    criterion: z.string().nullish(),
    reason: z.string().nullish(),
  })).nullish(),
  subject: z.string().nullish().catch(undefined),
}).transform(({ status, failure_class, repeat_finding, findings, rulings, subject }): Verdict => ({
  ...subject && { subject: oneLine(subject, 200) },
  ...rulings?.length && {
    rulings: rulings.map(({ test, fault, criterion, reason }) => ({
      test,
      fault: fault ?? undefined,
      criterion: criterionIds(criterion ?? "")[0] ?? criterion ?? undefined,
      reason: reason ?? undefined,
    })),
  },
  status,
  failure_class: failure_class && !/^(null|none|n\/a)$/.test(failure_class) ? failure_class : null,
  repeat_finding: repeat_finding ?? false,
  findings: (findings ?? []).map(({ id, severity, file, detail }, index) => ({
    id: id ?? `F${index + 1}`,
    severity: /^(warn|warning|info|minor|nit|note|low|suggestion)$/.test(severity ?? "") ? "warn" : "error",
    file: file || null,
    detail,
  })),
}));

export function verdictIn(reply: string): Parsed<Verdict> {
  const claims = objectsIn(reply).filter((object) => "status" in object);
  const results = claims.map((claim) => reviewSchema.safeParse(claim));
  const verdicts = results.flatMap((result) => result.data ?? []);
  // A malformed verdict at the end must not let a quoted example before it stand in.
  const last = results.findLast((result, index) => result.success || "findings" in (claims[index] ?? {})) ??
    results.at(-1);
  if (!last) {
    return { problems: ['The reply holds no JSON object with "status", "failure_class" and "findings"'] };
  }
  if (!last.success) return { problems: describeIssues(last.error) };
  // A fail that is cut short or badly quoted is no object, but it must not lose to a pass that it quotes.
  const hidesFail = last.data.status === "pass" && /"status"\s*:\s*"fail"/i.test(reply);
  if (hidesFail || verdicts.some(({ status }) => status !== last.data.status)) {
    return { problems: ["The reply holds both a pass and a fail: give one verdict, as valid JSON"] };
  }
  if (last.data.status === "fail" && last.data.findings.length === 0 && !last.data.rulings) {
    return { problems: ["A fail needs at least one finding that says what is wrong"] };
  }
  return { value: last.data };
}

const MAX_CANDIDATES = 200;
const MAX_DEPTH = 20;

/** The outermost JSON objects in a text. */
function objectsIn(text: string): object[] {
  const objects: object[] = [];
  let readUpTo = 0;
  for (const { index } of [...text.matchAll(/\{\s*"/g)].slice(-MAX_CANDIDATES)) {
    if (index < readUpTo) continue;
    const source = balanced(text.slice(index));
    const errors: ParseError[] = [];
    const value: unknown = parse(source, errors, { allowTrailingComma: true });
    if (errors.length > 0 || typeof value !== "object" || value === null) continue;
    objects.push(value);
    readUpTo = index + source.length;
  }
  return objects;
}

/** The text up to the bracket that closes its first, or nothing. */
function balanced(text: string): string {
  const scanner = createScanner(text, true);
  for (let depth = 0; depth < MAX_DEPTH && scanner.getPosition() < text.length;) {
    scanner.scan();
    const first = text[scanner.getTokenOffset()];
    if (first === "{" || first === "[") depth++;
    if ((first === "}" || first === "]") && --depth === 0) return text.slice(0, scanner.getPosition());
  }
  return "";
}

/** The question of a developer who stopped instead of guessing. */
export function blockerIn(reply: string): string | undefined {
  return signOff(reply, /^[ \t*_>#]*BLOCKED[*_]*:[*_]*(.+)$/ms);
}

/** The paths that a developer asks to have added to its footprint. */
export function wideningIn(reply: string): string[] {
  const listed = signOff(reply, /^[ \t*_>#]*WIDEN[*_]*:[*_]*(.+)$/m)?.split(",") ?? [];
  return listed.map((path) => path.trim().replace(/\.$/, "").replace(/^[`"']|[`"']$/g, "")).filter(Boolean);
}

/** Models often fill the line in just to say that it does not apply. */
function signOff(reply: string, line: RegExp): string | undefined {
  const text = line.exec(normalizeText(reply))?.[1]?.trim();
  const declines =
    /^[*_(]*(?:no|none|nothing|n\/a|not)(?: (?:needed|required|blocked|applicable))?[ *_)]*(?:[,.;:!—–\n]|- |$)/i;
  return text && !declines.test(text) ? text : undefined;
}
