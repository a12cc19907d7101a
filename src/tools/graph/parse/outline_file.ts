import { normalizeText } from "../../../core/text.ts";
import type { Grammar, Language } from "../language.ts";
import { type Outline, skippedOutline } from "../outline.ts";
import { loadGrammar } from "./grammars.ts";
import { scanDefinitions } from "./plain.ts";
import { outlineTree } from "./syntax.ts";

/** Error recovery on text that is not the language at all can run for minutes. */
const PARSE_TIMEOUT_MS = 20_000;

// The lines inside a doc comment, which can be most of a file and are slow to lex.
const DOC_LINES = /^([ \t]*\/\*\*\n)((?:[ \t]*\*(?![^\n]*\*\/)[^\n]*\n)+)(?=[ \t]*\*\/)/gm;

export async function outlineFile(language: Language, content: string): Promise<Outline> {
  if (content.includes("\0")) return skippedOutline("binary");
  const text = normalizeText(content);
  const lines = countLines(text);
  if (language === "manifest") {
    return { links: { lines, definitionCount: 0, imports: [], text }, definitions: [] };
  }
  const found = language === "plain"
    ? { imports: [], definitions: scanDefinitions(text) }
    : await parse(language, text);
  if (!found) return skippedOutline("unparsable");
  const { definitions, ...links } = found;
  return { links: { lines, definitionCount: definitions.length, ...links }, definitions };
}

async function parse(grammar: Grammar, text: string): Promise<ReturnType<typeof outlineTree> | undefined> {
  const { parser, syntax } = await loadGrammar(grammar);
  const bare = text.replace(DOC_LINES, (_, opening, lines) => opening + "\n".repeat(countLines(lines)));
  const source = syntax.prepare?.(bare) ?? bare;
  const deadline = performance.now() + PARSE_TIMEOUT_MS;
  // Small pieces, because the parser asks for its text afresh whenever it steps back.
  const read = (index: number): string => source.slice(index, index + 1024);
  const tree = parser.parse(read, null, { progressCallback: () => performance.now() > deadline });
  if (!tree) {
    parser.reset();
    return undefined;
  }
  try {
    return outlineTree(tree.rootNode, source, syntax);
  } catch (error) {
    // Nesting deeper than the stack.
    if (error instanceof RangeError) return undefined;
    throw error;
  } finally {
    tree.delete();
  }
}

function countLines(text: string): number {
  let count = 0;
  for (let at = 0; at < text.length; at = text.indexOf("\n", at) + 1 || text.length) count++;
  return count;
}
