// The user's own checkout as a workspace. Showing a tree changes no file.
import { join } from "node:path";
import { INTEGRATION } from "../../core/chain.ts";
import { HarnessError } from "../../core/error.ts";
import { footprintOf } from "../../core/facts.ts";
import { covers } from "../../core/footprint.ts";
import { gitPath } from "../../exec/git/commit.ts";
import type { Change } from "../../exec/git/snapshots.ts";
import { copyIndex, WorkingFiles } from "../../exec/git/working_files.ts";
import { exists, readText, writeAtomic } from "../../exec/system/files.ts";
import type { Feature } from "../feature/feature.ts";
import { leftOutOf, type Workspace } from "./workspace.ts";
import { foreignEdits, inPlaceDir } from "../feature/binding.ts";

interface Held {
  /** The base tree that our index started from. */
  base: string;
  /** The user's uncommitted files, each with the content that it was last seen to have. */
  files: Change[];
}

export class Checkout implements Workspace {
  readonly #files: WorkingFiles;
  #held: Held;

  private constructor(readonly feature: Feature, readonly dir: string) {
    this.#files = new WorkingFiles(feature.snapshots, dir, this.#path("index"));
    this.#held = JSON.parse(readText(this.#path("held.json")) ?? '{"base": "", "files": []}');
  }

  static async open(feature: Feature, root: string): Promise<Checkout> {
    const checkout = new Checkout(feature, root);
    const base = feature.facts().progress.base.tree;
    if (checkout.#held.base === base) return checkout;
    Deno.mkdirSync(inPlaceDir(feature.dir), { recursive: true });
    const index = await gitPath(root, "index");
    if (exists(index)) copyIndex(index, checkout.#path("index"));
    await checkout.#files.assume(base);
    await checkout.#files.unhide();
    checkout.#save({ ...checkout.#held, base });
    return checkout;
  }

  show(): Promise<string> {
    return this.snapshot();
  }

  async snapshot(): Promise<string> {
    return await this.withoutHeld(await this.everything());
  }

  /** The outermost paths that the last snapshot does not hold. */
  untracked(): Promise<string[]> {
    return this.#files.untracked();
  }

  /** The files as they are, the user's own edits among them. */
  everything(): Promise<string> {
    return this.#files.snapshot(this.#leftOut);
  }

  /** The tree with the user's files as the feature knows them. */
  async withoutHeld(tree: string): Promise<string> {
    const { snapshots } = this.feature;
    const facts = this.feature.facts();
    const footprint = footprintOf(facts, INTEGRATION);
    const foreign = foreignEdits(this.feature.dir).filter((path) => !covers(footprint, path));
    const held = new Set([...this.held.map(({ path }) => path), ...foreign]);
    if (held.size === 0) return tree;
    const back = await snapshots.changes(tree, facts.progress.accepted);
    return await snapshots.overlay(tree, back.filter(({ path }) => held.has(path)));
  }

  get held(): readonly Change[] {
    return this.#held.files;
  }

  /** Fingerprints the files that are to stay out of the changeset and the commit. */
  hold(files: readonly Change[]): void {
    this.#save({ ...this.#held, files: [...files] });
  }

  /** Makes these changes to the files. */
  async apply(changes: readonly Change[]): Promise<void> {
    if (changes.length === 0) return;
    await this.#files.restore(
      await this.feature.snapshots.overlay(await this.everything(), changes),
      this.#leftOut,
    );
  }

  /** The edits of the version stage or of a commit hook. They must not land on the user's own. */
  async take(changes: readonly Change[]): Promise<void> {
    const theirs = [...this.held.map(({ path }) => path), ...foreignEdits(this.feature.dir)];
    const clashing = changes.map(({ path }) => path).filter((path) => theirs.includes(path));
    if (clashing.length === 0) return await this.apply(changes);
    throw new HarnessError(
      "refusal",
      `The feature has to change files that have uncommitted edits: ${clashing.join(", ")}`,
      {
        hint:
          "These edits are the user's, so ask them to set them aside (git stash push -- <files>); then run this command again",
      },
    );
  }

  #save(held: Held): void {
    this.#held = held;
    writeAtomic(this.#path("held.json"), JSON.stringify(held));
  }

  get #leftOut(): string[] {
    return leftOutOf(this.feature, this.feature.facts());
  }

  #path(name: string): string {
    return join(inPlaceDir(this.feature.dir), name);
  }
}
