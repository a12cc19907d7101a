// The documents of a chain that people may edit, and the private copy that brings them back if deleted.
import { join } from "node:path";
import { type Chain, DRAFTS } from "../core/chain.ts";
import { assertFits, assertText, FILE_LIMITS } from "../core/limits.ts";
import { countBytes, normalizeText } from "../core/text.ts";
import { exists, listFolder, readLimited, readText, remove, writeAtomic } from "../system/files.ts";
import { parseArchitecture } from "./architecture.ts";
import { parseDiscovery } from "./discovery.ts";
import { parsePlan } from "./plan.ts";
import { contentHash } from "./signature.ts";

/** Text by path within the chain's folder. */
export type Documents = ReadonlyMap<string, string>;

export const CONTRACTS = "contracts/";
const STAND_INS = ".redacted";

export function readDocuments(folder: string): Documents {
  const names = [...Object.values(DRAFTS), ...filesUnder(folder, CONTRACTS)];
  return new Map(names.flatMap((name) => {
    const text = readDocument(join(folder, name));
    return text === undefined ? [] : [[name, text]];
  }));
}

/** Has each of these redacted copies count as the document that `mirror` has now, if it turns up in the folder. */
export function noteStandIns(mirror: string, copies: Documents): void {
  for (const [name, text] of readDocuments(mirror)) {
    const copy = copies.get(name);
    if (copy !== undefined && copy !== text) writeAtomic(standInPath(mirror, name, text), copy);
  }
}

function standInPath(mirror: string, name: string, original: string): string {
  return join(mirror, STAND_INS, contentHash(`${name}\n${original}`));
}

/** Brings `folder` and its `mirror`, which holds `mirrored`, into step. Returns what both then hold. */
export function syncDocuments(folder: string, mirror: string, mirrored: Documents): Documents {
  const documents = new Map(readDocuments(folder));
  for (const [name, text] of mirrored) {
    const found = documents.get(name) ?? text;
    if (found !== text && found === readText(standInPath(mirror, name, text))) documents.set(name, text);
  }
  // One contract gone is a person's edit; the whole folder gone is `git clean`.
  const keepsContracts = exists(join(folder, CONTRACTS));
  for (const [name, text] of mirrored) {
    if (documents.has(name)) continue;
    if (name.startsWith(CONTRACTS) && keepsContracts) {
      remove(join(mirror, name));
    } else {
      writeAtomic(join(folder, name), text);
      documents.set(name, text);
    }
  }
  for (const [name, text] of documents) {
    if (mirrored.get(name) !== text) writeAtomic(join(mirror, name), text);
  }
  return documents;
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

/** A document that could not be read back would lock its feature, since the mirror is read first. */
export function assertStorable(name: string, text: string): void {
  assertFits(`The new ${name}`, countBytes(text), FILE_LIMITS.document);
  assertText(`The new ${name}`, text);
}

function readDocument(path: string): string | undefined {
  const text = readLimited(path, FILE_LIMITS.document);
  if (text !== undefined) assertText(path, text);
  return text;
}
