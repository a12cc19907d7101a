// What is learnt from one file's content alone. Nothing here depends on its path, so it is cached by content.

export type DefinitionKind =
  | "function"
  | "method"
  | "class"
  | "interface"
  | "type"
  | "module"
  | "variable"
  | "graphify";

export interface Definition {
  name: string;
  kind: DefinitionKind;
  /** The class, type or module that it belongs to. */
  owner?: string;
  line: number;
  endLine: number;
  signature: string;
  /** The distinct names that it calls. */
  calls: string[];
}

export interface Import {
  /** The module as the source spells it. */
  specifier: string;
  line: number;
  /** The names taken from the module; `*` takes them all. */
  names?: string[];
  /** For a re-export, the name under which each of `names` is offered in turn. */
  offers?: string[];
  /** Go: the name given to the package. */
  alias?: string;
  /** Rust: the inline modules around the statement. */
  scope?: string[];
  /** Rust: the module that this `mod` line declares. `specifier` is then its `#[path]`, or empty. */
  declares?: string;
}

/** The part of an outline that resolving imports needs, and so is read for every file. */
export interface Links {
  lines: number;
  definitionCount: number;
  imports: Import[];
  /** Go and Java: the declared package, whose files see each other without imports. */
  package?: string;
  /** Go and Java: the names that the file mentions, each with the first line that does. */
  mentions?: [name: string, line: number][];
  /** A manifest's text. */
  text?: string;
  /** Why the file is left out of the graph. */
  skipped?: "binary" | "huge" | "unparsable";
}

export interface Outline {
  links: Links;
  definitions: Definition[];
}

export function skippedOutline(skipped: NonNullable<Links["skipped"]>): Outline {
  return { links: { lines: 0, definitionCount: 0, imports: [], skipped }, definitions: [] };
}

export function qualifiedName({ owner, name }: Definition): string {
  return owner ? `${owner}.${name}` : name;
}
