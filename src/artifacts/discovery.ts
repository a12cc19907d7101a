// Reads discovery.md as people and models write it.
import type { Criterion, Discovery } from "../core/chain.ts";
import { normalizeText, oneLine } from "../core/text.ts";
import { type Outline, outline, type Section, type Span, textOf, textWithout, within } from "./markdown.ts";

const REQUIRED_SECTIONS = {
  "intent": /intent/i,
  "edge cases": /edge[ -]?case/i,
  "non-functional": /non[ -]?functional/i,
  "acceptance criteria": /acceptance\s+criteri/i,
};

const DEFINITION = /^(?:\[[ x]\]\s*)?[*_`([]*AC[- ]?(\d+)(?![a-z\d])[*_`)\]]*\s*[:.)–—-]?[*_]*\s*(.*)$/i;

const OPEN_MARKERS = [
  /\?\?\?|\b(TBD|to be (decided|determined)|not sure|unclear|clarify with|(figure out|decide|revisit) later)\b/i,
  // A to-do list is a common thing to build, so these two count only where they read as a marker.
  /\b(TODO|XXX)\b(?![- ](?:[Ll]ist|[Ii]tem|[Aa]pp|XX))/,
  /^\W*(todo|xxx)\s*:|[:([]\s*(todo|xxx)\W*$/i,
];
const NOTHING = /^\W*(none|n\/a|nothing|no (\w+ )?questions)\b[^?]*$|^\W*$/i;

export function parseDiscovery(text: string): Discovery {
  const document = outline(text);
  const titled = (pattern: RegExp): Section[] => document.sections.filter(({ title }) => pattern.test(title));
  const escalations = titled(/^\W*escalation\s*(:|$)/i);
  const defined = definitions(document, titled(REQUIRED_SECTIONS["acceptance criteria"]), escalations);
  const first = new Map(defined.toReversed().map((criterion) => [criterion.id, criterion]));
  const amended = definitions(document, escalations, []);
  const current = [...defined.filter((criterion) => first.get(criterion.id) === criterion), ...amended];
  const intent = titled(REQUIRED_SECTIONS.intent).at(-1);
  return {
    body: textWithout(document, escalations),
    intent: intent ? textOf(document, { start: intent.start + 1, end: intent.end }) : "",
    missingSections: Object.entries(REQUIRED_SECTIONS).filter(([, pattern]) => titled(pattern).length === 0)
      .map(([name]) => name),
    criteria: [...new Map(current.map((criterion) => [criterion.id, criterion])).values()],
    repeatedCriteria: defined.filter((criterion) => first.get(criterion.id) !== criterion),
    openPoints: openPoints(document, titled(/^\W*open\s+questions?\b/i), escalations),
    answers: escalations.map((section) => textOf(document, section)),
  };
}

/** Adds a person's answer. The question is quoted on one line, so that it can define or open nothing. */
export function appendAnswer(text: string, question: string, answer: string): string {
  const body = normalizeText(answer).trim().replace(/^( {0,3})(#|```|~~~|<|[-=]+ *$)/gm, "$1\\$2");
  const section = `## Escalation: ${oneLine(question, 60)}\n\nAsked: ${oneLine(question, 600)}\n\n${body}\n`;
  return `${text.trimEnd()}\n\n${section}`.trimStart();
}

/** The ids in a plan's `satisfies`, in the one spelling that they are compared in. */
export function criterionIds(text: string): string[] {
  return [...text.matchAll(/(?<![a-z\d])AC[- ]?(\d+)(?![a-z\d])/gi)].map(([, digits]) => `AC${digits}`);
}

/** A criterion opens a line with its id, and runs to the next criterion or heading. */
function definitions(document: Outline, inside: Span[], outside: Span[]): Criterion[] {
  const opening = document.prose.flatMap(({ start, lines }) =>
    lines.flatMap((line, offset) => {
      const [, digits, rest = ""] = DEFINITION.exec(line.trim()) ?? [];
      const at = start + offset;
      return digits && within(inside, at) && !within(outside, at) ? [{ id: `AC${digits}`, rest, at }] : [];
    })
  );
  const stops = [...opening.map(({ at }) => at), ...document.sections.map(({ start }) => start)];
  return opening.map(({ id, rest, at }) => {
    const end = stops.reduce((nearest, stop) => stop > at ? Math.min(nearest, stop) : nearest, Infinity);
    // A table's cells are separate pieces of prose, so its row is read whole.
    const opener = rest || (document.lines[at] ?? "").split("|").slice(2).join(" ");
    const text = `${opener} ${textOf(document, { start: at + 1, end })}`.replace(/\s+/g, " ").trim();
    return { id, text, line: at + 1 };
  });
}

function openPoints(document: Outline, questions: Section[], answers: Span[]): Discovery["openPoints"] {
  const points = document.prose.filter(({ start }) => !within(answers, start)).flatMap((prose) => {
    if (questions.some(({ start }) => start === prose.start)) return [];
    if (within(questions, prose.start)) {
      const text = prose.lines.join(" ");
      return NOTHING.test(text) ? [] : [{ line: prose.start + 1, text, asked: true }];
    }
    return prose.lines.map((text, offset) => ({ line: prose.start + offset + 1, text, asked: false }))
      .filter((_, offset) => OPEN_MARKERS.some((marker) => marker.test(prose.words[offset] ?? "")));
  });
  return points.sort((a, b) => Number(b.asked) - Number(a.asked));
}
