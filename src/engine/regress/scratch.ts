// Brings a case back to life as a feature in a scratch folder, which no queue, status or export ever sees.
import { cpSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { readDocuments } from "../../store/documents.ts";
import { JOURNAL_FILE, parseJournal } from "../../core/documents/journal.ts";
import { SKILLS_FOLDER } from "../../tools/project/skills.ts";
import { chainFolder } from "../../core/chain.ts";
import { HarnessError } from "../../core/error.ts";
import { normalizeEntry } from "../../core/footprint.ts";
import { Feature, featuresDir } from "../feature/feature.ts";
import { type Project, runnerOf } from "../feature/project.ts";
import { type Case, caseDir, regressDir } from "../feature/cases.ts";
import { FileStore } from "../../store/file_store.ts";
import { exists, remove, writeAtomic } from "../../exec/system/files.ts";
import { tryLock } from "../../exec/system/lock.ts";

export class Scratch implements Disposable {
  /** The user's checkout and today's config, with state of its own. Nobody is there to approve anything. */
  readonly project: Project;

  private constructor(private readonly real: Project, private readonly lock: Disposable) {
    const { repository, config } = real;
    const stateDir = join(regressDir(real), "scratch");
    this.project = {
      repository: { ...repository, stateDir },
      store: new FileStore(stateDir),
      // A replay is nobody's work, so no notifier is to hear of it.
      config: {
        ...config,
        hooks: undefined,
        notify: { desktop: false },
        loop: { ...config.loop, auto_approve: true },
      },
    };
  }

  static async open(project: Project): Promise<Scratch> {
    const lock = tryLock(join(regressDir(project), "lock"));
    if (!lock) {
      throw new HarnessError("operational", "Another `regress run` is under way", {
        hint: "Wait for it to end",
      });
    }
    const scratch = new Scratch(project, lock);
    await runnerOf(scratch.project).endOrphans();
    return scratch;
  }

  /** Replaces the feature that was there before. */
  async put({ id, feature: featureId }: Case): Promise<Feature> {
    const kept = caseDir(this.real, id);
    const [dir, home] = [join(featuresDir(this.project), featureId), this.#makeHome()];
    remove(featuresDir(this.project));
    writeAtomic(join(dir, "home"), home);
    const stores = [this.real.repository.commonDir, kept].map((folder) => `${join(folder, "objects")}\n`);
    writeAtomic(join(dir, "objects/info/alternates"), stores.join(""));
    for (const [name, text] of readDocuments(join(kept, "chain"))) {
      writeAtomic(join(home, chainFolder(featureId), name), text);
    }
    const feature = new Feature(
      { ...this.project, store: new FileStore(this.project.repository.stateDir) },
      featureId,
    );
    const journal = join(kept, JOURNAL_FILE);
    // The branch is the user's, so a replay owes it no commit.
    await feature.create(
      parseJournal(Deno.readTextFileSync(journal).split("\n"), journal)
        .map((entry) => entry.type === "opened" ? { ...entry, commit_per_task: undefined } : entry),
    );
    return feature;
  }

  [Symbol.dispose](): void {
    using _lock = this.lock;
    remove(this.project.repository.stateDir);
  }

  /** Stands in for the checkout as the place of the chain and the ledgers, and as the source of skills and copies. */
  #makeHome(): string {
    const { repository: { root }, config } = this.real;
    const home = join(this.project.repository.stateDir, "home", basename(root));
    remove(home);
    Deno.mkdirSync(home, { recursive: true });
    for (
      const path of [SKILLS_FOLDER, ...config.workspace.copy].flatMap((entry) => normalizeEntry(entry) ?? [])
    ) {
      if (path === "." || !exists(join(root, path))) continue;
      Deno.mkdirSync(dirname(join(home, path)), { recursive: true });
      cpSync(join(root, path), join(home, path), { recursive: true, dereference: true });
    }
    return home;
  }
}
