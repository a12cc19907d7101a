// Markdown and diffs, as lines.
import { faint, type Line, strong, styled, type Tone, wrap } from "../../../views/text/lines.ts";

const MOST_LINES = 5000;

/** The source as it is, with headings picked out and list items hanging. */
export function markdownLines(text: string, width: number): Line[] {
  let fenced = false;
  return capped(text, (line) => {
    const isFence = /^\s*(```|~~~)/.test(line);
    if (isFence) fenced = !fenced;
    if (isFence || fenced) return wrap(isFence ? faint(line) : line, width);
    const [, title] = /^#{1,6} +(.*)/.exec(line) ?? [];
    if (title) return wrap(strong(title), width);
    const [, indent, item] = /^(\s*)[-*+] +(.*)/.exec(line) ?? [];
    return item ? wrap(item, width, [faint(`${indent}• `)]) : wrap(line, width);
  });
}

const DIFF_TONES: [RegExp, Tone][] = [
  [/^(diff --git|--- |\+\+\+ )/, "strong"],
  [/^@@/, "accent"],
  [/^\+/, "good"],
  [/^-/, "bad"],
];

/** Nothing is cut off at the edge, since the end of a line may be the very change. */
export function diffLines(patch: string, width: number): Line[] {
  const tidy = patch.replace(/^index .*\n(?:--- .*\n\+\+\+ .*\n)?/gm, "");
  return capped(tidy, (line) => {
    const file = /^diff --git .* "?b\/(.*)/.exec(line)?.[1];
    if (file) return [[], ...wrap(strong(file), width)];
    const tone = DIFF_TONES.find(([pattern]) => pattern.test(line))?.[1];
    const sign = tone === "strong" || tone === "accent" ? 0 : 1;
    return wrap(styled(tone, line.slice(sign)), width, [styled(tone, line.slice(0, sign))]);
  }).slice(tidy.startsWith("diff --git") ? 1 : 0);
}

function capped(text: string, linesOf: (line: string) => Line[]): Line[] {
  const lines = text.trimEnd().split("\n");
  const rest = lines.length - MOST_LINES;
  return [
    ...lines.slice(0, MOST_LINES).flatMap(linesOf),
    ...rest > 0 ? [[faint(`… ${rest} more lines`)]] : [],
  ];
}
