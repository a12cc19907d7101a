// The edits that an interview makes to discovery.md, and the questionnaire for when there is no agent.
import { parseDiscovery } from "../../core/documents/discovery.ts";
import { outline, type Section, textOf, textWithout } from "../../core/documents/markdown.ts";
import { normalizeText } from "../../core/text.ts";

export interface Question {
  question: string;
  suggestions: string[];
}

interface Topic extends Question {
  heading: string;
  /** Finds the section in a document that an agent or a person began. */
  title: RegExp;
  /** What opens each line of the answer. Prose has nothing. */
  marker?(index: number): string;
}

const bullet = (): string => "- ";

export const QUESTIONNAIRE: Topic[] = [
  {
    heading: "Intent & Scope",
    title: /^\W*intent/i,
    question: "Who needs this, and what should they be able to do that they cannot today?",
    suggestions: [],
  },
  {
    heading: "Out of Scope",
    title: /^\W*out of scope/i,
    question: "What should be left out, or left as it is? One point a line.",
    suggestions: ["Anything that the request does not name."],
    marker: bullet,
  },
  {
    heading: "Edge Cases",
    title: /^\W*edge[ -]?case/i,
    question: "What happens on bad input, on a repeat, without permission, or on a failure half-way?",
    suggestions: [
      "Bad input is refused with a clear error, and nothing changes.",
      "Doing it twice has the same effect as doing it once.",
    ],
    marker: bullet,
  },
  {
    heading: "Non-functionals",
    title: /^\W*non[ -]?functional/i,
    question: "Which limits apply to speed, security or compatibility?",
    suggestions: ["None beyond the project's own.", "Existing callers keep working; no new dependency."],
    marker: bullet,
  },
  {
    heading: "Acceptance Criteria",
    title: /^\W*acceptance/i,
    question: "How will you know that it works? One behaviour a line, each of which a test can show.",
    suggestions: [],
    marker: (index) => `- AC${index + 1}: `,
  },
];

const LIST_MARKER = /^\s*(?:(?:[-*+]|\d+[.)])\s+)?(?:AC\d+:\s*)?/;

/** The topic's section as a person would type it. */
export function answerIn(document: string, topic: Topic): string {
  const parts = outline(document);
  const section = parts.sections.find(({ title }) => topic.title.test(title));
  const text = section ? textOf(parts, { start: section.start + 1, end: section.end }) : "";
  return topic.marker ? itemsOf(text).join("\n") : text;
}

/** Replaces the topic's section and no other, so that a person's own edits stay. */
export function withAnswer(document: string, topic: Topic, answer: string): string {
  const { marker, heading } = topic;
  const lines = marker ? itemsOf(answer) : normalizeText(answer).trim().split("\n");
  // Nothing in the answer may start a heading, or a block that would hide the sections after it.
  const body = lines.map((line, index) =>
    (marker?.(index) ?? "") + line.replace(/^(\s*)(#|```|~~~|<|[-=]+\s*$)/, "$1\\$2")
  );
  const { lines: old, sections } = outline(document);
  const { start, end } = sections.find(({ title }) => topic.title.test(title)) ??
    { start: old.length, end: old.length };
  const parts = [old.slice(0, start), [`## ${heading}`, ...body], old.slice(end)];
  return `${parts.map((part) => part.join("\n").trim()).filter(Boolean).join("\n\n")}\n`;
}

/** The items under "Open questions", each with the items that are nested in it as its suggestions. */
export function questionsIn(document: string): Question[] {
  const lines = normalizeText(document).split("\n");
  const questions: Question[] = [];
  let margin: number | undefined;
  for (const { line, text } of parseDiscovery(document).openPoints.filter(({ asked }) => asked)) {
    const indent = lines[line - 1]?.search(/\S/) ?? 0;
    margin ??= indent;
    if (indent > margin) questions.at(-1)?.suggestions.push(text);
    else questions.push({ question: text, suggestions: [] });
  }
  return questions;
}

/** The document with exactly these questions open. */
export function withOpenQuestions(document: string, questions: readonly Question[]): string {
  const parts = outline(document);
  const isOpenQuestions = ({ title }: Section): boolean => /^[\W\d_]*open[\s-]+questions?/i.test(title);
  const rest = textWithout(parts, parts.sections.filter(isOpenQuestions));
  const items = questions.map(({ question }) => `- ${question}\n`).join("");
  return items ? `${rest}\n\n## Open questions\n${items}` : `${rest}\n`;
}

function itemsOf(text: string): string[] {
  return normalizeText(text).split("\n").map((line) => line.replace(LIST_MARKER, "").trim()).filter(Boolean);
}
