// What a resolver may know, and what it answers.
import type { z } from "zod";
import { salvageJson } from "../../../core/documents/json_file.ts";
import type { Import } from "../outline.ts";
import type { SourceFile } from "../source_file.ts";

export interface Project {
  /** Whether the path is a file of any kind: a style sheet or an image can be imported too. */
  has(path: string): boolean;
  sources: ReadonlyMap<string, SourceFile>;
  manifests: ReadonlyMap<string, string>;
}

export interface Dependency extends Pick<Import, "line" | "names" | "offers"> {
  to: string;
}

export type Resolver = (file: SourceFile) => Dependency[];

/** A manifest that is missing or half edited only makes fewer imports resolve. */
export function readJsonManifest<T>(project: Project, path: string, schema: z.ZodType<T>): T | undefined {
  const text = project.manifests.get(path);
  return text === undefined ? undefined : schema.safeParse(salvageJson(text)).data;
}

export function firstFound<Item, Found>(
  items: Iterable<Item>,
  find: (item: Item) => Found | undefined,
): Found | undefined {
  for (const item of items) {
    const found = find(item);
    if (found !== undefined) return found;
  }
  return undefined;
}
