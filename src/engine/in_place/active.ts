// The feature that is active in a checkout, opened for one action.
import { join } from "node:path";
import { INTEGRATION } from "../../core/chain.ts";
import { HarnessError } from "../../core/error.ts";
import { hint, RUN } from "../../core/hint.ts";
import { taskProgress } from "../../core/progress.ts";
import { listFolder } from "../../exec/system/files.ts";
import { awaitLock } from "../../exec/system/lock.ts";
import { tidyUp } from "../closing.ts";
import { noticeCommit } from "../delivery/commit.ts";
import { type Binding, markedBinding, readBinding, removeBinding, writeBinding } from "../feature/binding.ts";
import { Feature, featuresDir, openFeature } from "../feature/feature.ts";
import { pinnedHooks } from "../feature/pinned_hooks.ts";
import { openProject, type Project } from "../feature/project.ts";
import { Checkout } from "../workspaces/checkout.ts";

/** Holds the binding's lock, since the hooks of parallel subagents run at the same moment. */
export class Active implements Disposable {
  #lock: Disposable | undefined;
  #checkout: Promise<Checkout> | undefined;

  private constructor(readonly feature: Feature, public binding: Binding, lock: Disposable) {
    this.#lock = lock;
  }

  /** A feature that was committed or abandoned meanwhile is let go here, and returned as `closed`. */
  static async open(project: Project): Promise<{ active?: Active; closed?: Feature }> {
    const found = bindingIn(project);
    if (!found) return {};
    const feature = await featureInPlace(project, found.feature);
    using undo = new DisposableStack();
    const lock = undo.use(await lockBinding(feature));
    const binding = bindingIn(project);
    if (binding?.feature !== feature.id) return {};
    const { progress } = (await feature.refresh()).facts();
    const isReviewed = taskProgress(progress, INTEGRATION).done;
    if (progress.closed || isReviewed && !await feature.isLeased() && await noticeCommit(feature)) {
      removeBinding(binding);
      if (progress.closed?.type === "abandoned" && !await feature.isLeased()) await tidyUp(feature);
      return { closed: feature };
    }
    undo.move();
    return { active: new Active(feature, binding, lock) };
  }

  static async require(project: Project): Promise<Active> {
    const { active } = await Active.open(project);
    if (active) return active;
    throw noneActive();
  }

  checkout(): Promise<Checkout> {
    return this.#checkout ??= Checkout.open(this.feature, this.binding.root);
  }

  update(changes: Partial<Binding>): void {
    writeBinding(this.binding = { ...this.binding, ...changes });
  }

  /** Runs something long, such as the checks, under the feature's lease, and lets the hooks by meanwhile. */
  async unlocked(work: () => Promise<void>): Promise<void> {
    await using _lease = await leaseOf(this.feature);
    this[Symbol.dispose]();
    try {
      await work();
    } finally {
      this.#lock = await lockBinding(this.feature);
      this.binding = readBinding(this.feature.dir) ?? this.binding;
      await this.feature.refresh();
    }
  }

  [Symbol.dispose](): void {
    this.#lock?.[Symbol.dispose]();
    this.#lock = undefined;
  }
}

export async function openActive(root: string): Promise<Active | undefined> {
  return (await Active.open(await openProject(root))).active;
}

export function noneActive(): HarnessError {
  return new HarnessError("refusal", "No feature is active in this checkout", {
    hint: hint`Start one with: ${RUN.useNew}; or take one up with: ${RUN.use("<id>")}`,
  });
}

export function bindingIn(project: Project): Binding | undefined {
  const { root } = project.repository;
  return markedBinding(root) ??
    listFolder(featuresDir(project)).map(({ name }) => readBinding(join(featuresDir(project), name)))
      .find((binding) => binding?.root === root);
}

export function featureInPlace(project: Project, id: string): Promise<Feature> {
  const { config } = project;
  const hooks = pinnedHooks(join(featuresDir(project), id)) ?? config.hooks;
  // `loop.headless` keeps the loop from drafting requirements with nobody there. In place, somebody is.
  return openFeature(
    { ...project, config: { ...config, hooks, loop: { ...config.loop, headless: true } } },
    id,
  );
}

export function lockBinding({ project }: Pick<Feature, "project">): Promise<Disposable> {
  return awaitLock(join(project.repository.stateDir, "in_place.lock"));
}

export async function leaseOf(feature: Feature): Promise<AsyncDisposable> {
  const lease = await feature.lease();
  if (lease) return lease;
  throw new HarnessError("refusal", `Another process is running the steps of ${feature.id}`, {
    hint: hint`Wait for it to end; see: ${RUN.status(feature.id)}`,
  });
}
