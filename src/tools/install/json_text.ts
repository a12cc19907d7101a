// Edits JSON text in its own style. `remove` exactly undoes `append`, which jsonc-parser's `modify` does not:
// that lays the neighbouring lines out afresh.
import { type Node, parseTree } from "jsonc-parser";
import { lineEndOf } from "./draft.ts";
import type { JsonRecord } from "./manifest.ts";

export type JsonPath = readonly (string | number)[];

export class JsonText {
  /** `blanks` has the spelling of each container that was empty before `append` filled it. */
  constructor(public text: string, readonly blanks: Record<string, string> = {}) {}

  /** Adds `item` to the array at `path`, which is created if need be. */
  append(path: readonly string[], item: unknown): void {
    this.add(path, [item]);
  }

  /** Puts an array or object at `path`, or adds its members to the one that is there. */
  add(path: readonly string[], members: object): void {
    let depth = path.length;
    let value = members;
    while (depth > 0 && !this.#find(path.slice(0, depth))) value = { [path[--depth] ?? ""]: value };
    this.#extend(path.slice(0, depth), value);
  }

  replace(path: JsonPath, value: string): void {
    const node = this.#require(path);
    this.#splice(node.offset, endOf(node), JSON.stringify(value));
  }

  /** Removes a value, and with it each container that held nothing else and is not one of the `blanks`. */
  remove(path: JsonPath): void {
    const outer = path.slice(0, -1);
    const container = this.#require(outer);
    const siblings = container.children ?? [];
    const value = this.#require(path);
    const node = container.type === "object" ? value.parent ?? value : value;
    const index = siblings.findIndex(({ offset }) => offset === node.offset);
    const [previous, next] = [siblings[index - 1], siblings[index + 1]];
    const blank = this.blanks[keyOf(outer)] ?? (outer.length === 0 ? "{}" : undefined);
    if (previous) this.#splice(endOf(previous), endOf(node), "");
    else if (next) this.#splice(node.offset, next.offset, "");
    else if (blank) this.#splice(container.offset, endOf(container), blank);
    else this.remove(outer);
  }

  /** Adds the members of `value` to the container at `path`, which is of the same kind. */
  #extend(path: JsonPath, value: unknown): void {
    const container = this.#require(path);
    const last = container.children?.at(-1);
    const eol = lineEndOf(this.text);
    const unit = /^[ \t]+(?=")/m.exec(this.text)?.[0] ?? "  ";
    if (!last) {
      this.blanks[keyOf(path)] = this.text.slice(container.offset, endOf(container));
      const lineStart = this.text.lastIndexOf("\n", container.offset) + 1;
      const indent = /^[ \t]*/.exec(this.text.slice(lineStart))?.[0];
      const filled = JSON.stringify(value, null, unit).replaceAll("\n", eol + indent);
      return this.#splice(container.offset, endOf(container), filled);
    }
    const gap = this.text.slice(this.text.slice(0, last.offset).trimEnd().length, last.offset);
    const indent = /\n([ \t]*)$/.exec(gap)?.[1];
    const members = indent === undefined
      ? ` ${JSON.stringify(value).slice(1, -1)}`
      : JSON.stringify(value, null, "\t").slice(1, -2)
        .replace(/\n\t(\t*)/g, (_, deeper: string) => eol + indent + unit.repeat(deeper.length));
    this.#splice(endOf(last), endOf(last), `,${members}`);
  }

  #find(path: JsonPath): Node | undefined {
    // Of two equal keys the last counts, as it does for the client.
    const child = (node: Node | undefined, step: string | number): Node | undefined =>
      typeof step === "number"
        ? node?.children?.[step]
        : node?.children?.findLast(({ children }) => children?.[0]?.value === step)?.children?.[1];
    return path.reduce(child, parseTree(this.text.replace(/^\uFEFF/, " ")));
  }

  #require(path: JsonPath): Node {
    const node = this.#find(path);
    if (!node) throw new Error(`No JSON value at ${keyOf(path)}`);
    return node;
  }

  #splice(start: number, end: number, replacement: string): void {
    this.text = this.text.slice(0, start) + replacement + this.text.slice(end);
  }
}

/** Opens a file that may be absent or blank, and notes in `record` what `restoredText` has to know. */
export function openJson(text: string | undefined, record: JsonRecord): JsonText {
  if (text?.trim()) return new JsonText(text, record.blanks);
  record.blankFile = text ?? null;
  return new JsonText(`{}${lineEndOf(text ?? "")}`, record.blanks);
}

/** The text, or the absent or blank file that it was made from if nothing is left in it. */
export function restoredText({ text }: JsonText, { blankFile }: JsonRecord): string | undefined {
  return blankFile !== undefined && text.trim() === "{}" ? blankFile ?? undefined : text;
}

const keyOf = (path: JsonPath): string => `/${path.join("/")}`;
const endOf = ({ offset, length }: Node): number => offset + length;
