// Reads architecture.md: which alternatives it weighs, and which it recommends.
import type { Architecture } from "../chain.ts";
import { normalizeText, oneLine } from "../text.ts";
import { type Outline, outline, type Section, textOf, textWithout, within } from "./markdown.ts";

const WEIGHING = /\b(?:alternatives|options|approaches|candidates)\b/i;
const ONE_OPTION = /^\W*(?:alternative|option|approach|candidate)\s+(?:[a-z]|\d+)\b/i;
const CHOICE = /^[\W\d]*(?:recommend|decision\b|chosen\b)/i;
const STATED_CHOICE = /^\W*(?:(?:I|we) recommend|recommend\w*(?: \w+)?\W*:)/i;
const ITEM = /^(?:[-*+]|\d+[.)])\s+/;

/** A name, and what is said for and against it. */
type Option = [name: string, weighing: string];

export function parseArchitecture(source: string): Architecture {
  const text = normalizeText(source).trim();
  const document = outline(text);
  const choices = document.sections.filter(({ title }) => CHOICE.test(title));
  // A title such as "Export options" names the feature, and holds the whole document.
  const lists = document.sections.filter((section) =>
    WEIGHING.test(section.title) && !choices.includes(section) &&
    !(section.level === 1 && choices.some((choice) => holds(section, choice)))
  );
  const numbered = document.sections.filter(({ title }) => ONE_OPTION.test(title));
  const options = numbered.length > 1
    ? numbered.map((section) => optionOf(document, section))
    : lists.flatMap((list) => optionsIn(document, list, choices));
  // A bare name is not weighed, and the same words twice are one alternative.
  const real = new Map(options.map(([name, weighing]) => [wordsOf(weighing), oneLine(name, 200)]));
  real.delete("");
  const weighed = [...lists, ...numbered].filter((span) => !choices.some((choice) => holds(span, choice)));
  return {
    text,
    alternatives: [...real.values()],
    recommendation: recommendationIn(document, choices),
    design: textWithout(document, weighed),
  };
}

/** As subsections, or else as the items of a list or the rows of a table. */
function optionsIn(document: Outline, list: Section, choices: Section[]): Option[] {
  const parts = document.sections.filter((section) => holds(list, section) && !choices.includes(section));
  const children = parts.filter(({ level }) => level === parts[0]?.level);
  if (children.length > 1) return children.map((section) => optionOf(document, section));
  const lines = document.lines.slice(list.start + 1, list.end)
    .filter((_, index) => !within(document.fences, list.start + 1 + index));
  const rows = lines.filter((line) => line.startsWith("|")).slice(2).map((row) => row.slice(1));
  const items = lines.join("\n").split(/^(?=(?:[-*+]|\d+[.)])\s|\*\*)/m)
    .filter((item) => ITEM.test(item) || item.startsWith("**")).map((item) => item.replace(ITEM, ""));
  return (rows.length > 1 ? rows : items).map((item) => {
    const [name = "", ...rest] = item.trim().split(/[|\n]|[:.,;]\**\s|\*\*\s|\s[-–—(]/);
    return [name.replaceAll("*", ""), rest.join(" ")];
  });
}

function optionOf(document: Outline, { title, start, end }: Section): Option {
  return [title, textOf(document, { start: start + 1, end })];
}

function recommendationIn(document: Outline, choices: Section[]): string {
  const headed = choices.map((section) => {
    const [title, body] = optionOf(document, section);
    return `${/:(.*)/.exec(title)?.[1] ?? ""}\n${body}`.trim();
  });
  const stated = document.prose.map(({ lines }) => lines.join(" ")).filter((line) =>
    STATED_CHOICE.test(line)
  );
  return [...headed, ...stated].find((text) => !/^(?:tbd|todo|none|)$/.test(wordsOf(text))) ?? "";
}

function holds(outer: Section, inner: Section): boolean {
  return outer.start < inner.start && inner.end <= outer.end;
}

function wordsOf(text: string): string {
  return text.toLowerCase().match(/[\p{L}\p{N}]+/gu)?.join(" ") ?? "";
}
