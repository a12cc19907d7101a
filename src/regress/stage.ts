// Brings a case back to life as a feature in a scratch folder, which no queue, status or export ever sees.
import { cpSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { readDocuments } from "../artifacts/documents.ts";
import { JOURNAL_FILE, parseJournal } from "../artifacts/journal.ts";
import { SKILLS_FOLDER } from "../artifacts/skills.ts";
import { chainFolder } from "../core/chain.ts";
import { HarnessError } from "../core/error.ts";
import { normalizeEntry } from "../core/footprint.ts";
import { Feature, featuresDir } from "../pipeline/feature.ts";
import { type Project, runnerOf } from "../pipeline/project.ts";
import { type Case, caseDir, regressDir } from "../pipeline/records/cases.ts";
import { FileStore } from "../store/file_store.ts";
import { exists, remove, writeAtomic } from "../system/files.ts";
import { tryLock } from "../system/lock.ts";

export class Stage implements Disposable {
  /** The user's checkout and today's config, with state of its own. Nobody is there to approve anything. */
  readonly scratch: Project;

  private constructor(private readonly project: Project, private readonly lock: Disposable) {
    const { repository, config } = project;
    const stateDir = join(regressDir(project), "scratch");
    this.scratch = {
      repository: { ...repository, stateDir },
      store: new FileStore(stateDir),
      // A replay is nobody's work, so no notifier is to hear of it.
      config: { ...config, hooks: undefined, loop: { ...config.loop, auto_approve: true } },
    };
  }

  static async open(project: Project): Promise<Stage> {
    const lock = tryLock(join(regressDir(project), "lock"));
    if (!lock) {
      throw new HarnessError("operational", "Another `regress run` is under way", {
        hint: "Wait for it to end",
      });
    }
    const stage = new Stage(project, lock);
    await runnerOf(stage.scratch).endOrphans();
    return stage;
  }

  /** Replaces the feature that was on stage before. */
  async put({ id, feature: featureId }: Case): Promise<Feature> {
    const kept = caseDir(this.project, id);
    const [dir, home] = [join(featuresDir(this.scratch), featureId), this.#makeHome()];
    remove(featuresDir(this.scratch));
    writeAtomic(join(dir, "home"), home);
    const stores = [this.project.repository.commonDir, kept].map((folder) => `${join(folder, "objects")}\n`);
    writeAtomic(join(dir, "objects/info/alternates"), stores.join(""));
    for (const [name, text] of readDocuments(join(kept, "chain"))) {
      writeAtomic(join(home, chainFolder(featureId), name), text);
    }
    const feature = new Feature(
      { ...this.scratch, store: new FileStore(this.scratch.repository.stateDir) },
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
    remove(this.scratch.repository.stateDir);
  }

  /** Stands in for the checkout as the place of the chain and the ledgers, and as the source of skills and copies. */
  #makeHome(): string {
    const { repository: { root }, config } = this.project;
    const home = join(this.scratch.repository.stateDir, "home", basename(root));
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
