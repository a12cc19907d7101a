// A delimited block in a file of the user's, with a checksum. The older tool's block in CLAUDE.md has none.
import { HarnessError } from "../../core/error.ts";
import { normalizeText } from "../../core/text.ts";
import { VERSION } from "../../exec/system/self.ts";
import { type Draft, lineEndOf } from "./draft.ts";
import { checksum } from "./generated.ts";
import type { Manifest } from "./manifest.ts";

export interface BlockPlace {
  file: string;
  /** What starts and what ends a delimiter. */
  open: string;
  close: string;
  note: string;
}

const MARKDOWN = { close: " -->", note: "the harness block" };

export const CLAUDE_MD: BlockPlace = { file: "CLAUDE.md", open: "<!-- harness:", ...MARKDOWN };
/** CLAUDE.md is often a link to this file, which then holds both blocks. */
export const AGENTS_MD: BlockPlace = { file: "AGENTS.md", open: "<!-- harness:codex:", ...MARKDOWN };

export interface Block {
  head: string;
  text: string;
  tail: string;
  state: "untouched" | "edited" | "older";
}

export function findBlock(place: BlockPlace, text: string): Block | undefined {
  const { file, open, close } = place;
  const pattern = `(?<=^\uFEFF?)${open}begin\\b.*?(?: (sha256:\\w+))?${close || "$"}`;
  const begin = new RegExp(pattern, "m").exec(text);
  if (!begin) return undefined;
  const ending = endOf(place);
  const end = text.indexOf(ending, begin.index);
  if (end < 0) {
    throw new HarnessError("operational", `${file} opens a harness block and never closes it`, {
      hint: `Put "${ending}" where the block ends, then run the command again`,
    });
  }
  const body = text.slice(begin.index + begin[0].length, end).trim();
  return {
    head: text.slice(0, begin.index),
    text: text.slice(begin.index, end + ending.length),
    tail: text.slice(end + ending.length),
    state: !begin[1] ? "older" : begin[1] === checksum(body) ? "untouched" : "edited",
  };
}

export function addBlock(
  draft: Draft,
  manifest: Manifest,
  place: BlockPlace,
  content: string,
  force = false,
): void {
  const { file, open, close, note } = place;
  const before = draft.read(file);
  if (before === undefined && !manifest.created.includes(file)) manifest.created.push(file);
  const text = before ?? "";
  const old = findBlock(place, text);
  const eol = lineEndOf(old?.text ?? text);
  const body = normalizeText(content).trim();
  const block = [`${open}begin v${VERSION} ${checksum(body)}${close}`, ...body.split("\n"), endOf(place)]
    .join(eol);
  const write = (after: string): void => draft.write(file, after, { note });
  if (old?.state === "edited" && !force) draft.notices.push(`${keptIn(file)}; --force overwrites it`);
  else if (old) write(old.head + block + old.tail);
  else if (isEmpty(text)) write(text + block + eol);
  // Going in before any final newline, the block leaves the file's ending as it was.
  else write(text.replace(/(?:\r?\n)?$/, (ending) => eol + eol + block + ending));
}

export function removeBlock(draft: Draft, manifest: Manifest, place: BlockPlace): void {
  const { file, note } = place;
  const block = findBlock(place, draft.read(file) ?? "");
  if (block?.state === "edited") draft.notices.push(keptIn(file));
  if (block?.state !== "untouched") return;
  const { head, tail } = block;
  const eol = lineEndOf(block.text);
  const text = isEmpty(head)
    ? head + tail.replace(/^\r?\n(?:\r?\n(?=<!-- harness:))?/, "")
    : head.replace(new RegExp(`(?:${eol}){1,2}$`), /^[^\r\n]/.test(tail) ? eol : "") + tail;
  draft.write(file, text === "" && manifest.created.includes(file) ? undefined : text, { note });
}

const endOf = ({ open, close }: BlockPlace): string => `${open}end${close}`;
const keptIn = (file: string): string => `Kept the harness block in ${file}, which you have edited`;
const isEmpty = (text: string): boolean => normalizeText(text) === "";
