// Reads discovery.md as people and models write it.
import type { Criterion, Discovery } from "../chain.ts";
import { normalizeText, oneLine } from "../text.ts";
import { type Outline, outline, type Section, type Span, textOf, textWithout, within } from "./markdown.ts";

const REQUIRED_SECTIONS = {
  "intent": /intent/i,
  "edge cases": /edge[ -]?case/i,
  "non-functional": /non[ -]?functional/i,
  "acceptance criteria": /acceptance\s+criteri/i,
};

const DEFINITION =
  /^(?:\[[ x]\]\s*)?[*_`([]*AC[- ]?(\d+)(?![a-z\d]|\.\d)([*_`)\]]*\s*(?:[:.)–—-][*_]*)?)\s*(.*)$/is;
/** What sets an id off from its text, as in `AC1: …` or `**AC1** …`, and not in `AC1 means …`. */
const SEPARATOR = /[:.)\]*_–—-]/;

const OPEN_MARKERS = [
  /\?\?\?|\b(TBD|to be (decided|determined)|not sure|unclear|clarify with|(figure out|decide|revisit) later)\b/i,
  // A to-do list is a common thing to build, so these two count only where they read as a marker.
  /\b(TODO|XXX)\b(?![- ](?:[Ll]ist|[Ii]tem|[Aa]pp|XX))/,
  /^[^\p{L}\p{N}]*(todo|xxx)\s*:|[:([]\s*(todo|xxx)[^\p{L}\p{N}]*$/iu,
];
/** "None." and "No open questions remain", but not "None of the docs name a limit". */
const NOTHING =
  /^[^\p{L}\p{N}]*(?:$|(?:none|n\/a|nothing|no (?:\w+ )?questions)(?: (?:at|for|so|yet|left|open|outstanding|remain\w*|identified)\b|\s*(?:[^\p{L}\s?]|$))[^?]*$)/iu;

export function parseDiscovery(text: string): Discovery {
  const document = outline(text);
  const escalations = document.sections.filter(({ title }) => /^\W*escalation[*_]*\s*(:|$)/i.test(title));
  const titled = (pattern: RegExp): Section[] =>
    document.sections.filter(({ title, start }) => pattern.test(title) && !within(escalations, start));
  const defined = definitions(document, titled(REQUIRED_SECTIONS["acceptance criteria"]), escalations);
  const first = new Map(defined.toReversed().map((criterion) => [criterion.id, criterion]));
  const amended = definitions(document, escalations, [], { needsSeparator: true });
  const current = [...defined.filter((criterion) => first.get(criterion.id) === criterion), ...amended];
  // The document's own title may hold the word too.
  const intent = titled(/^[\W\d]*intent/i)[0] ?? titled(REQUIRED_SECTIONS.intent).at(-1);
  return {
    body: textWithout(document, escalations),
    title: document.sections.find(({ level }) => level === 1)?.title ?? "",
    isSmall: document.prose.some(({ lines }) => lines.some((line) => /^\W*size\W*:\W*small\b/i.test(line))),
    intent: intent ? textOf(document, { start: intent.start + 1, end: intent.end }) : "",
    missingSections: Object.entries(REQUIRED_SECTIONS).filter(([, pattern]) => titled(pattern).length === 0)
      .map(([name]) => name),
    criteria: [...new Map(current.map((criterion) => [criterion.id, criterion])).values()],
    repeatedCriteria: defined.filter((criterion) => first.get(criterion.id) !== criterion),
    openPoints: openPoints(document, titled(/^[\W\d_]*open[\s-]+questions?(?![a-z])/i), escalations),
    answers: escalations.map((section) => textOf(document, section)),
  };
}

/** Adds a person's answer. The question is quoted on one line, so that it can define or open nothing. */
export function appendAnswer(text: string, question: string, answer: string): string {
  // Nothing in the answer may start a heading, or a block that would hide what is appended later.
  const body = normalizeText(answer).trim()
    .replace(/^([ \t*+\d.)-]*)(#|```|~~~|<)/gm, "$1\\$2")
    .replace(/^([ \t]*)([-=]+[ \t]*)$/gm, "$1\\$2");
  const section = `## Escalation: ${oneLine(question, 60)}\n\nAsked: ${oneLine(question, 600)}\n\n${body}\n`;
  return `${text.trimEnd()}\n\n${section}`.trimStart();
}

/** The ids in a plan's `satisfies`, in the one spelling that they are compared in. */
export function criterionIds(text: string): string[] {
  return [...text.matchAll(/(?<![a-z\d])AC[- ]?(\d+)(?![a-z\d])/gi)].map(([, digits]) => `AC${digits}`);
}

/** A criterion opens a line with its id, and runs to the next criterion or heading. */
function definitions(
  document: Outline,
  inside: Span[],
  outside: Span[],
  { needsSeparator = false } = {},
): Criterion[] {
  const openings = document.prose.flatMap(({ start, lines }) =>
    lines.flatMap((line, offset) => {
      const [, digits, separator = "", rest = ""] = DEFINITION.exec(line.trim()) ?? [];
      const at = start + offset;
      // A wrapped line or an answer may begin with an id that it only mentions.
      const mentions = (needsSeparator || offset > 0) && !SEPARATOR.test(separator);
      return digits && !mentions && within(inside, at) && !within(outside, at)
        ? [{ id: `AC${digits}`, rest, at }]
        : [];
    })
  );
  const stops = new Set([...openings.map(({ at }) => at), ...document.sections.map(({ start }) => start)]);
  return openings.map(({ id, rest, at }) => {
    let end = at + 1;
    while (end < document.lines.length && !stops.has(end)) end++;
    const text = `${rest} ${textOf(document, { start: at + 1, end })}`.replace(/\s+/g, " ").trim();
    return { id, text, line: at + 1 };
  });
}

function openPoints(document: Outline, questions: Section[], answers: Span[]): Discovery["openPoints"] {
  const headings = new Set(questions.map(({ start }) => start));
  const points = document.prose.filter(({ start }) => !within(answers, start)).flatMap((prose) => {
    if (headings.has(prose.start)) return [];
    if (within(questions, prose.start)) {
      const text = prose.lines.join(" ");
      return NOTHING.test(text) ? [] : [{ line: prose.start + 1, text, asked: true }];
    }
    return prose.lines.map((text, offset) => ({ line: prose.start + offset + 1, text, asked: false }))
      .filter((_, offset) => OPEN_MARKERS.some((marker) => marker.test(prose.words[offset] ?? "")));
  });
  return points.sort((a, b) => Number(b.asked) - Number(a.asked));
}
