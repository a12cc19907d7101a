// Lands features on one branch. They are tried together, and split up only on a failure.
import { HarnessError } from "../../core/error.ts";
import type { CheckResult } from "../../core/events.ts";
import { shellWord } from "../../core/text.ts";
import { isAncestor, tipOf } from "../../exec/git/commit.ts";
import { askGit, git } from "../../exec/git/git.ts";
import { log } from "../../exec/git/history.ts";
import { planBump } from "../../tools/versioning/bump.ts";
import { bumpOptions } from "../delivery/version.ts";
import { committable } from "../feature/committable.ts";
import { currentUser } from "../feature/project.ts";
import { readRecord } from "../feature/record.ts";
import { compareChange } from "../verify/same_change.ts";
import type { Branch } from "./branch.ts";
import { isOn, recordAt, type Route, withOwnChange } from "./route.ts";

export type Style = "merge" | "squash" | "rebase";

export interface Arrival {
  how: "already" | "fast-forward" | Style;
  commit: string;
  version: string | null;
  checks: CheckResult[];
}

/** Why a feature cannot land as it is. With `repair`, reopening it may help, and a developer is told the finding. */
export interface Obstacle {
  error: HarnessError;
  repair?: { finding?: string };
}

/** A feature, and the tree that it makes with those before it. */
interface Car extends Route {
  tree: string;
  version: string | null;
}

export class Train {
  readonly results = new Map<string, Arrival | Obstacle>();

  constructor(
    private readonly branch: Branch,
    private readonly style: Style,
    private readonly onProgress?: (message: string) => void,
  ) {}

  /** Gives each of them a result. */
  async run(routes: Route[]): Promise<void> {
    const { branch } = this;
    const tip = await branch.tip();
    const cars: Car[] = [];
    for (const route of routes) {
      const coupled = await this.#couple(route, cars.at(-1)?.tree ?? tip, tip);
      if ("tree" in coupled) cars.push(coupled);
      else if ("how" in coupled) await this.#arrive(route, coupled, tip);
      else this.results.set(route.feature.id, coupled);
    }
    const [first, last] = [cars[0], cars.at(-1)];
    if (!first || !last) return;
    this.onProgress?.(
      `Running the checks on ${
        cars.map(({ feature }) => feature.id).join(", ")
      } together with ${branch.name}`,
    );
    const { results, failure } = await branch.check(last.tree, tip, cars.map(({ feature }) => feature));
    const refusal = failure
      ? undefined
      : await this.#commit(cars, tip, results).then(() => undefined, asRefusal);
    if (!failure && !refusal) return;
    if (first === last) {
      return void this.results.set(
        first.feature.id,
        refusal
          ? await whyOutdated(first) ?? { error: refusal }
          : await this.#failed(first, tip, results, failure),
      );
    }
    const half = Math.ceil(cars.length / 2);
    for (const part of [cars.slice(0, half), cars.slice(half)]) await this.run(part);
  }

  async #couple(route: Route, onto: string, tip: string): Promise<Car | Arrival | Obstacle> {
    const { feature, commit, feature: { id, home, project } } = route;
    const { store, name } = this.branch;
    const { opened, version: bumped } = feature.facts().progress;
    let version = bumped?.version ?? null;
    const again = mendHint(id);
    if (await isOn(route, tip)) return { how: "already", commit: tip, version, checks: [] };
    const outdated = await whyOutdated(route);
    if (outdated) return outdated;
    if (
      opened.after && !await recordAt(home, opened.after, onto) &&
      !await isAncestor(home, feature.facts().progress.base.commit, tip)
    ) {
      return refuse(
        `Feature ${id} builds on ${opened.after}, which is not on ${name} yet`,
        `Land that first: agent-harness land ${opened.after}`,
      );
    }

    const { tree: merged, conflicts, wasBumped } = await withOwnChange(store, route, onto);
    if (conflicts.length > 0) {
      return refuse(
        [`${id} conflicts with ${name}. Nothing was changed`, ...conflicts].join("\n  "),
        again,
        {},
      );
    }
    let tree = merged;
    if (onto === feature.facts().progress.base.commit) {
      tree = await store.git(["rev-parse", `${commit}^{tree}`]);
    } else if (wasBumped && bumped) {
      const options = bumpOptions((await committable(feature)).facts, {
        level: bumped.level,
        changes: bumped.changes,
      });
      const planned = await planBump(await store.tree(merged), options);
      version = "skipped" in planned ? null : planned.version;
      if (!("skipped" in planned)) tree = await store.edit(merged, planned.edits);
    }
    // What lands has to verify, and a merge into a file that the feature renames and edits, say, would not.
    const { sealed } = await readRecord(project, store, commit, id);
    const { differing } = await compareChange(store, { from: onto, to: tree }, sealed?.seal.changes ?? [], {
      leftOut: feature.ownPaths,
      mayRelease: !!bumped?.version,
    });
    if (sealed && differing.length > 0) {
      return refuse(
        `On ${name}, ${id} is not the change that was reviewed: ${differing.join(", ")}`,
        again,
        {},
      );
    }
    return { ...route, tree, version };
  }

  /** No developer is paid for what the branch fails by itself. */
  async #failed(
    { feature, tree }: Car,
    tip: string,
    results: CheckResult[],
    failure: string,
  ): Promise<Obstacle> {
    const { id, project } = feature;
    const { name: onto } = this.branch;
    const last = feature.entries().at(-1);
    if (last?.type !== "landed" || last.changeset !== tree) {
      await feature.record({
        type: "landed",
        by: currentUser(project),
        onto,
        commit: null,
        changeset: tree,
        version: null,
        results,
      });
    }
    const { base } = feature.facts().progress;
    const isBranchs = !base.red &&
      (await this.branch.check(tip, tip, [feature], { proofs: false })).failure !== "";
    const message = `Together with ${onto}, ${id} fails its checks. Nothing was changed\n${failure}`;
    const hint = isBranchs
      ? `${onto} fails them by itself. Mend it, then: agent-harness land ${id}`
      : `To have it mended: agent-harness ${
        base.commit === tip ? `revise ${id} "<what to change>"` : `land ${id}`
      }`;
    const finding = `It passed alone, and fails together with what ${onto} has gained. ${failure}`;
    return {
      error: new HarnessError("refusal", message, { hint }),
      repair: isBranchs || base.commit === tip ? undefined : { finding },
    };
  }

  async #commit(cars: Car[], tip: string, checks: CheckResult[]): Promise<void> {
    const arrivals: [Car, Arrival][] = [];
    let head = tip;
    for (const car of cars) {
      const made = await this.#commitOf(car, head);
      arrivals.push([car, { ...made, version: car.version, checks }]);
      head = made.commit;
    }
    for (const car of cars) {
      const outdated = await whyOutdated(car);
      if (outdated) throw outdated.error;
    }
    await this.branch.advance(
      tip,
      head,
      `agent-harness land ${cars.map(({ feature }) => feature.id).join(" ")}`,
    );
    for (const [car, arrival] of arrivals) await this.#arrive(car, arrival, car.tree);
  }

  async #commitOf(car: Car, head: string): Promise<Pick<Arrival, "how" | "commit">> {
    const { feature, commit, tree, feature: { home } } = car;
    const { branch, style } = this;
    const { base, reopened } = feature.facts().progress;
    const own = await log(home, [`${base.commit}..${commit}`]);
    const isStraight = !reopened && own.every(({ parents }) => parents.length === 1);
    if (
      head === base.commit &&
      (own.length === 1 && own[0]?.parents.length === 1 || style !== "squash" && isStraight)
    ) {
      return { how: "fast-forward", commit };
    }
    // A merge would bring back whatever the user has dropped from under the feature.
    const brought = await log(home, [`${head}..${commit}`]);
    const bases = feature.entries().flatMap((entry) => entry.type === "based" ? [entry.commit] : []);
    // Nor would it be the feature's whole change, if an earlier version has landed and been taken back.
    const isWhole = await askGit(home, ["merge-base", head, commit]) === base.commit;
    if (style === "merge" && isWhole && !brought.some(({ id }) => bases.includes(id))) {
      const message = `Merge branch '${feature.branch}' into ${branch.name}\n`;
      return {
        how: "merge",
        commit: await branch.commit(feature, { tree, parents: [head, commit], message }),
      };
    }
    const messageOf = (id: string): Promise<string> =>
      git(home, ["log", "-1", "--no-show-signature", "--format=%B", id]);
    for (const step of style === "rebase" && isStraight ? own.slice(0, -1) : []) {
      const replayed = await withOwnChange(branch.store, { ...car, commit: step.id }, head, {
        start: step.parents[0],
      });
      if (replayed.conflicts.length > 0) break;
      head = await branch.commit(feature, {
        tree: replayed.tree,
        parents: [head],
        message: await messageOf(step.id),
      });
    }
    return {
      how: style === "merge" ? "squash" : style,
      commit: await branch.commit(feature, { tree, parents: [head], message: await messageOf(commit) }),
    };
  }

  /** Also for one that was there already, since a kill may have come between the branch's move and this. */
  async #arrive({ feature, onto }: Route, arrival: Arrival, changeset: string): Promise<void> {
    const { commit, version, checks: results } = arrival;
    this.results.set(feature.id, arrival);
    if (arrival.how === "already" && feature.facts().progress.landed?.onto === onto) return;
    await feature.record({
      type: "landed",
      by: currentUser(feature.project),
      onto,
      commit,
      changeset,
      version,
      results,
    });
  }
}

/** A person may revise a feature, or commit to its branch, at any time. */
async function whyOutdated(
  { feature, commit, feature: { id, home, branch } }: Route,
): Promise<Obstacle | undefined> {
  const { closed } = (await feature.refresh()).facts().progress;
  if (closed?.type !== "committed" || closed.commit !== commit) {
    return refuse(
      `${id} has been reopened meanwhile`,
      `Once it is committed again: agent-harness land ${id}`,
    );
  }
  const own = await tipOf(home, branch);
  if (!own || own === commit) return undefined;
  const message = `${branch} has moved on from the commit that was reviewed`;
  return await recordAt(home, id, own)
    ? refuse(message, mendHint(id), {})
    : refuse(message, `Put it back: git branch --force ${shellWord(branch)} ${commit.slice(0, 12)}`);
}

function mendHint(id: string): string {
  return `To have it mended and checked again: agent-harness land ${id}`;
}

function refuse(message: string, hint: string, repair?: Obstacle["repair"]): Obstacle {
  return { error: new HarnessError("refusal", message, { hint }), repair };
}

function asRefusal(error: unknown): HarnessError {
  if (error instanceof HarnessError && error.kind === "refusal") return error;
  throw error;
}
