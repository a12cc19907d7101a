import picomatch from "picomatch";
import { compareText } from "../../core/text.ts";
import type { Tree } from "../../core/tree.ts";
import { fileName } from "../graph/paths.ts";
import { FOREIGN } from "../project/data.ts";
import { readDocument } from "./documents.ts";
import { requirementsOf } from "./manifests.ts";
import { type Severity, severityOf } from "./severity.ts";

/** What is asked for, by manifest and package: `{"web/package.json:dayjs": "^1.11.0"}`. */
export type Dependencies = Record<string, string>;

export interface DependencyChange {
  name: string;
  from: string | null;
  to: string | null;
  kind: "added" | "removed" | "bumped";
  severity: Severity;
}

const READABLE = /^(?:package\.json|deno\.jsonc?|pyproject\.toml|go\.mod|Cargo\.toml)$|\.(?:txt|in)$/;
/** Names that stand for their usual variants too. */
const VARIANTS: Record<string, string> = {
  "deno.json": "deno.{json,jsonc}",
  "requirements.txt": "{requirements*.txt,*-requirements.txt,requirements/*.txt}",
};

/** The manifests with these names, at any depth. */
export function manifestsAmong(paths: readonly string[], names: readonly string[]): string[] {
  const isNamed = picomatch(names.map((name) => `**/${VARIANTS[name] ?? name}`), { dot: true });
  return paths.filter((path) => READABLE.test(fileName(path)) && !FOREIGN.test(path) && isNamed(path));
}

/** A manifest that does not parse, such as a template, is passed over. If it is among `changed`, that is an error. */
export async function readDependencies(
  tree: Tree,
  manifestNames: readonly string[],
  changed: readonly string[] = [],
): Promise<Dependencies> {
  const texts = await tree.read(manifestsAmong(tree.paths, manifestNames));
  const manifests = new Map<string, unknown>();
  for (const [file, text] of texts) {
    try {
      if (/\.(?:jsonc?|toml)$/.test(file)) manifests.set(file, readDocument(file, text).data);
    } catch (error) {
      if (changed.includes(file)) throw error;
      texts.delete(file);
    }
  }
  const entries = [...texts].flatMap(([file, text]) =>
    [...Map.groupBy(requirementsOf(file, text, manifests), ([name]) => name)].map(([name, found]) =>
      // A package that is listed twice, say as a peer and for development, may be had in either version.
      [`${file}:${name}`, [...new Set(found.map(([, spec]) => spec))].sort().join(" || ")] as const
    )
  );
  return Object.fromEntries(entries.sort(([a], [b]) => compareText(a, b)));
}

/** Sorted by name. An addition is minor and a removal is major. */
export function dependencyChanges(before: Dependencies, after: Dependencies): DependencyChange[] {
  return Object.keys({ ...before, ...after }).sort(compareText).flatMap((name): DependencyChange[] => {
    const [from = null, to = null] = [before[name], after[name]];
    if (from === to) return [];
    if (from === null) return [{ name, from, to, kind: "added", severity: "minor" }];
    if (to === null) return [{ name, from, to, kind: "removed", severity: "major" }];
    return [{ name, from, to, kind: "bumped", severity: severityOf(name.split(":")[0] ?? "", from, to) }];
  });
}
