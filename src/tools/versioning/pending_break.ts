// Whether the changes that a changelog lists as unreleased break something.
import { readChangelog } from "./changelog_layout.ts";

const DENIED = /\b(?:no|non|not|without)[- ](?:an? |any )?(?:breaking|backwards?[- ]incompatible)/gi;
const MARKED = [
  /\bBREAKING\b|\bBC[- ]BREAK\b/,
  /\bbreaking[- ](?:api )?changes?\b|\bbackwards?[- ]incompatible\b/i,
  /(?:^\W*|[[(*_])breaking(?:[\])*_:!]|\s+[-–—]\s)/i,
  /^\W*\w+(?:\([^)]*\))?!:/,
];
const BREAKING_HEADING = /^\W*(?:removed|removals|breaking|incompatible|major changes)\b/i;
const HEADING = /^(?:#+ .*|\*\*[^*]+\*\*:?|\w[\w ]*:)$/;
const UNDERLINE = /^([=~^-])\1{2,}$/;
const NOTHING = /^\W*(?:none|nothing|n\/a)?\W*$/i;

export function hasPendingBreak(file: string, text: string): boolean {
  const { lines, releases } = readChangelog(file, text);
  const pending = releases.find(({ version }) => version === undefined);
  const notes = (pending ? lines.slice(pending.body, pending.end) : []).join("\n")
    .replace(/<!--[^]*?-->/g, "").split("\n").map((line) => line.trim());
  // A heading with nothing under it is only the template's.
  let heading = "";
  return notes.some((line, index) => {
    if (HEADING.test(line) || UNDERLINE.test(notes[index + 1] ?? "")) heading = line;
    else if (!NOTHING.test(line)) {
      const isDenied = /^\W*no breaking/i.test(line);
      return !isDenied && (BREAKING_HEADING.test(heading) || isMarked(heading) || isMarked(line));
    }
    return false;
  });
}

function isMarked(line: string): boolean {
  return MARKED.some((mark) => mark.test(line.replace(DENIED, "")));
}
