// The documents of a chain that people may edit.
import { join } from "node:path";
import { type Chain, DRAFTS } from "../core/chain.ts";
import { assertFits, assertText, FILE_LIMITS } from "../core/limits.ts";
import { countBytes, normalizeText } from "../core/text.ts";
import { exists, listFolder, readLimited } from "../exec/system/files.ts";
import { parseArchitecture } from "../core/documents/architecture.ts";
import { parseDiscovery } from "../core/documents/discovery.ts";
import { parsePlan } from "../core/documents/plan.ts";

/** Text by path within the chain's folder. */
export type Documents = ReadonlyMap<string, string>;

export const CONTRACTS = "contracts/";

export function readDocuments(folder: string): Documents {
  // Each file that is missing costs an exception.
  if (!exists(folder)) return new Map();
  const names = [...Object.values(DRAFTS), ...filesUnder(folder, CONTRACTS)];
  return new Map(names.flatMap((name) => {
    const text = readDocument(join(folder, name));
    return text === undefined ? [] : [[name, text]];
  }));
}

export function sameDocuments(a: Documents, b: Documents): boolean {
  return a.size === b.size && a.entries().every(([name, text]) => b.get(name) === text);
}

export function parseChain(documents: Documents): Chain {
  const read = <T>(name: string, parse: (text: string) => T): T | undefined => {
    const text = documents.get(name);
    return text?.trim() ? parse(text) : undefined;
  };
  const contracts = [...documents].filter(([name]) => name.startsWith(CONTRACTS))
    .map(([name, text]) => [name.slice(CONTRACTS.length), normalizeText(text)]);
  return {
    discovery: read(DRAFTS.interviewer, parseDiscovery),
    contextPack: read(DRAFTS.researcher, normalizeText),
    architecture: read(DRAFTS.architect, parseArchitecture),
    plan: read(DRAFTS.planner, parsePlan),
    contracts: Object.fromEntries(contracts),
  };
}

/** Paths from `folder`, without what editors and file managers leave behind. */
export function filesUnder(folder: string, prefix = ""): string[] {
  return listFolder(join(folder, prefix)).filter(({ name }) => !/^[.#]|(~|\.tmp)$/.test(name))
    .flatMap(({ name, isDirectory }) =>
      isDirectory ? filesUnder(folder, `${prefix}${name}/`) : [prefix + name]
    );
}

/** A document that could not be read back would lock its feature. */
export function assertStorable(name: string, text: string): void {
  assertFits(`The new ${name}`, countBytes(text), FILE_LIMITS.document);
  assertText(`The new ${name}`, text);
}

function readDocument(path: string): string | undefined {
  const text = readLimited(path, FILE_LIMITS.document);
  if (text !== undefined) assertText(path, text);
  return text;
}
