// Empties the functions that a change touched, so that a test which still passes is shown not to depend on them.
import { applyEdits, type Edit, field } from "./dialect.ts";
import { type Fn, functionsOf } from "./functions.ts";
import { readerFor } from "./parse.ts";

/** How to empty one function. Any few of a file's emptyings can be applied without the others. */
export interface Emptying {
  name: string;
  line: number;
  edits: Edit[];
  /** Its type may have no default, or the file calls it as it loads. Drop these first if the tree breaks. */
  mayBreak: boolean;
}

export function applyEmptyings(after: string, emptyings: Emptying[]): string {
  return applyEdits(after, emptyings.flatMap(({ edits }) => edits));
}

/** One for each new function, and for the innermost function around each other change. */
export async function findEmptyings(
  path: string,
  before: string | undefined,
  after: string,
): Promise<Emptying[]> {
  const reader = await readerFor(path);
  if (!reader) return [];
  const { dialect, parse } = reader;
  const fingerprints = (fn: Fn): string[] => [fn.fingerprint, ...fn.inner.flatMap(fingerprints)];
  const old = new Set(
    parse(before ?? "", (root) => functionsOf(root, dialect).functions.flatMap(fingerprints)),
  );

  return parse(after, (root) => {
    const { functions, calledOnLoad } = functionsOf(root, dialect);
    const emptyings = ({ node, name, fingerprint, inner }: Fn): Emptying[] => {
      const body = field(node, "body");
      const emptied = body && !old.has(fingerprint) ? dialect.empty(node, body) : undefined;
      if (!emptied) return inner.flatMap(emptyings);
      const mayBreak = emptied.mayBreak === true || name.split(".").some((part) => calledOnLoad.has(part));
      return [{
        name: name || "(anonymous)",
        line: node.startPosition.row + 1,
        edits: emptied.edits,
        mayBreak,
      }];
    };
    return functions.flatMap(emptyings);
  });
}
