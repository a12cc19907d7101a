// Keeps what was made of each feature's files in one file, so that a long listing does not fold every journal again.
import { join } from "node:path";
import { JOURNAL_FILE } from "../core/documents/journal.ts";
import { sha256 } from "../core/documents/signature.ts";
import { readText, stampOf, stampOfFolder, writeAtomic } from "../exec/system/files.ts";
import { VERSION } from "../exec/system/self.ts";
import { calibrationOf } from "./feature/calibration.ts";
import { Feature, featuresDir } from "./feature/feature.ts";
import type { Project } from "./feature/project.ts";

interface Kept<Summary> {
  summary: Summary;
  journal: string;
  /** While the feature is open, a person may edit its documents. */
  documents?: { folder: string; stamp: string; calibration: number };
}

/** Fewer journals than this are folded faster than the file is written. */
const WORTH_SAVING = 50;

/** A summary holds while its feature's files, the config and the program stay as they are. */
export class StatusCache<Summary extends { mayRun: boolean }> implements Disposable {
  readonly #path: string;
  readonly #key: string;
  readonly #calibration: number;
  readonly #kept: Map<string, Kept<Summary>>;
  #unsaved = 0;

  constructor(private readonly project: Project) {
    const { repository: { root, stateDir }, config } = project;
    this.#path = join(stateDir, "cache/statuses.json");
    this.#key = sha256(JSON.stringify([VERSION, root, config]));
    this.#calibration = calibrationOf(project);
    this.#kept = new Map(this.#read());
  }

  async get(id: string, summarize: () => Promise<Summary>): Promise<Summary> {
    // Stamps are taken first, so that a change made meanwhile voids the summary.
    const journal = stampOf(`${featuresDir(this.project)}/${id}/${JOURNAL_FILE}`);
    if (this.project.team || journal === "-") return await summarize();
    const kept = this.#kept.get(id);
    if (kept?.journal === journal && this.#holds(kept.documents)) return kept.summary;

    const { folder } = new Feature(this.project, id);
    const documents = { folder, stamp: stampOfFolder(folder), calibration: this.#calibration };
    const summary = await summarize();
    this.#kept.set(id, { summary, journal, ...summary.mayRun && { documents } });
    this.#unsaved++;
    return summary;
  }

  [Symbol.dispose](): void {
    if (this.#unsaved < WORTH_SAVING) return;
    try {
      writeAtomic(this.#path, JSON.stringify({ key: this.#key, kept: [...this.#kept] }));
    } catch {
      // Whoever may only read the repository can still list its features.
    }
  }

  #holds(documents: Kept<Summary>["documents"]): boolean {
    return !documents ||
      documents.calibration === this.#calibration && documents.stamp === stampOfFolder(documents.folder);
  }

  #read(): [string, Kept<Summary>][] {
    try {
      const { key, kept } = JSON.parse(readText(this.#path) ?? "{}");
      return key === this.#key ? kept : [];
    } catch {
      // It is only a cache, so a damaged one starts afresh.
      return [];
    }
  }
}
