// The delimited block in CLAUDE.md. The older tool uses the same delimiters, with no checksum.
import template from "../../templates/claude_block.md" with { type: "text" };
import { HarnessError } from "../core/error.ts";
import { normalizeText } from "../core/text.ts";
import { VERSION } from "../system/self.ts";
import { type Draft, lineEndOf } from "./draft.ts";
import { checksum } from "./generated.ts";
import type { Manifest } from "./manifest.ts";

export const CLAUDE_MD = "CLAUDE.md";

const BEGIN = /(?<=^\uFEFF?)<!-- harness:begin\b.*?(?: (sha256:\w+))? -->/m;
const END = "<!-- harness:end -->";
const NOTE = { note: "the harness block" };
const EDITED = `Kept the harness block in ${CLAUDE_MD}, which you have edited`;

export interface Block {
  head: string;
  text: string;
  tail: string;
  state: "untouched" | "edited" | "older";
}

export function findBlock(text: string): Block | undefined {
  const begin = BEGIN.exec(text);
  if (!begin) return undefined;
  const end = text.indexOf(END, begin.index);
  if (end < 0) {
    throw new HarnessError("operational", `${CLAUDE_MD} opens a harness block and never closes it`, {
      hint: `Put "${END}" where the block ends, then run the command again`,
    });
  }
  const body = text.slice(begin.index + begin[0].length, end).trim();
  return {
    head: text.slice(0, begin.index),
    text: text.slice(begin.index, end + END.length),
    tail: text.slice(end + END.length),
    state: !begin[1] ? "older" : begin[1] === checksum(body) ? "untouched" : "edited",
  };
}

export function addBlock(draft: Draft, manifest: Manifest, command: string, force: boolean): void {
  const before = draft.read(CLAUDE_MD);
  if (before === undefined) manifest.createdClaudeMd = true;
  const text = before ?? "";
  const old = findBlock(text);
  const eol = lineEndOf(old?.text ?? text);
  const body = normalizeText(template).replace("{{command}}", command).trim();
  const block = `<!-- harness:begin v${VERSION} ${checksum(body)} -->\n${body}\n${END}`.replaceAll("\n", eol);
  if (old?.state === "edited" && !force) draft.notices.push(`${EDITED}; --force overwrites it`);
  else if (old) draft.write(CLAUDE_MD, old.head + block + old.tail, NOTE);
  else if (isEmpty(text)) draft.write(CLAUDE_MD, text + block + eol, NOTE);
  // Going in before any final newline, the block leaves the file's ending as it was.
  else draft.write(CLAUDE_MD, text.replace(/(?:\r?\n)?$/, (ending) => eol + eol + block + ending), NOTE);
}

export function removeBlock(draft: Draft, manifest: Manifest): void {
  const block = findBlock(draft.read(CLAUDE_MD) ?? "");
  if (block?.state === "edited") draft.notices.push(EDITED);
  if (block?.state !== "untouched") return;
  const { head, tail } = block;
  const eol = lineEndOf(block.text);
  const text = isEmpty(head)
    ? head + tail.replace(/^\r?\n/, "")
    : head.replace(new RegExp(`(?:${eol}){1,2}$`), /^[^\r\n]/.test(tail) ? eol : "") + tail;
  draft.write(CLAUDE_MD, text === "" && manifest.createdClaudeMd ? undefined : text, NOTE);
}

const isEmpty = (text: string): boolean => normalizeText(text) === "";
