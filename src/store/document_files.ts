// A feature's documents as files that people edit. The journal holds the documents; an edit is news for it.
import { join } from "node:path";
import { CONTRACTS, type Documents, readDocuments } from "./documents.ts";
import { exists, remove, writeAtomic } from "../exec/system/files.ts";

/** By path in the feature's folder. Undefined deletes one. */
export type DocumentEdits = [name: string, text: string | undefined][];

export class DocumentFiles {
  /** `mirror` holds each file as it was last written or taken in, by which an edit is told from a stale copy. */
  constructor(private readonly folder: string, private readonly mirror: string) {}

  lastSeen(): Documents {
    return readDocuments(this.mirror);
  }

  edits(): DocumentEdits {
    const [now, before] = [readDocuments(this.folder), this.lastSeen()];
    // One contract gone is a person's edit; the whole folder gone is `git clean`.
    const isDeleted = (name: string): boolean =>
      name.startsWith(CONTRACTS) && !now.has(name) && exists(join(this.folder, CONTRACTS));
    return [
      ...[...now].filter(([name, text]) => before.get(name) !== text),
      ...[...before.keys()].filter(isDeleted).map((name): DocumentEdits[number] => [name, undefined]),
    ];
  }

  /** Leaves alone a file that has been edited since, unless it is among the `overruled`. */
  write(documents: Documents, overruled: readonly string[] = []): void {
    const [now, before] = [readDocuments(this.folder), this.lastSeen()];
    for (const name of new Set([...documents.keys(), ...before.keys()])) {
      const text = documents.get(name);
      const isEdited = now.has(name) && now.get(name) !== before.get(name) && now.get(name) !== text;
      if (isEdited && !overruled.includes(name)) continue;
      for (const [folder, there] of [[this.folder, now], [this.mirror, before]] as const) {
        if (text === undefined) remove(join(folder, name));
        else if (there.get(name) !== text) writeAtomic(join(folder, name), text);
      }
    }
  }
}

export function withEdits(documents: Documents, edits: DocumentEdits): Documents {
  const edited = new Map(documents);
  for (const [name, text] of edits) {
    if (text === undefined) edited.delete(name);
    else edited.set(name, text);
  }
  return edited;
}
