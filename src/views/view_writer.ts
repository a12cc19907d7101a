import { join } from "node:path";
import { OUTCOME_PAGE } from "../core/chain.ts";
import { formatJson, salvageJson } from "../core/documents/json_file.ts";
import { type Entry, FORMAT_VERSION } from "../core/events.ts";
import type { Facts } from "../core/facts.ts";
import { exists, readText, writeAtomic } from "../exec/system/files.ts";
import {
  approvalView,
  dependenciesView,
  DISCUSSION_FILE,
  discussionView,
  divergenceView,
  historyView,
  reviewFile,
  reviewView,
  STATE_FILE,
  stateView,
  versionView,
} from "./chain_files.ts";
import { outcomeOf, renderOutcome } from "./outcome.ts";

/** Keeps the views in one folder up to date, writing only what has changed. */
export class ViewWriter {
  /** The journal entries whose files are written already. They never change. */
  #written = new WeakSet<object>();
  /** What state.json was last made to hold, which then needs no parsing. */
  #state: { value: object; text: string } | undefined;

  constructor(private readonly folder: string) {}

  get wiped(): boolean {
    return !exists(join(this.folder, STATE_FILE));
  }

  write(facts: Facts, { sealed = false } = {}): void {
    if (this.wiped) this.#written = new WeakSet();
    if (facts.progress.opened.track !== "quick") this.#writeChain(facts);
    // Keys that other tools keep in state.json survive.
    const text = readText(join(this.folder, STATE_FILE)) ?? "";
    const theirs = text === this.#state?.text ? this.#state.value : salvageJson(text);
    const value = { ...typeof theirs === "object" ? theirs : {}, ...stateView(facts, sealed) };
    this.#state = { value, text: formatJson(value) };
    if (this.#state.text !== text) writeAtomic(join(this.folder, STATE_FILE), this.#state.text);
  }

  /** The views of a finished feature, with its outcome. */
  writeLast(facts: Facts, entries: readonly Entry[]): void {
    const outcome = outcomeOf(facts, entries);
    this.write(facts, { sealed: true });
    this.#put(OUTCOME_PAGE, renderOutcome(outcome));
    this.#put("outcome.json", outcome);
  }

  #writeChain(facts: Facts): void {
    const { graph, approval, tasks, version, dependencies, milestones } = facts.progress;
    if (graph) this.#once(graph, "task-graph.json", () => ({ v: FORMAT_VERSION, ...graph }));
    if (approval) this.#once(approval, "approvals.json", () => approvalView(approval));
    for (const verdict of tasks.values().flatMap((task) => task.verdicts)) {
      const isOriginal = verdict.source === "import" && exists(join(this.folder, reviewFile(verdict)));
      if (!isOriginal) this.#once(verdict, reviewFile(verdict), () => reviewView(verdict));
    }
    this.#put("divergence.json", divergenceView(facts));
    if (dependencies) this.#once(dependencies, "dependencies.baseline.json", () => dependencies.dependencies);
    if (version) {
      this.#once(version, "version.json", () => versionView(version));
      this.#put("dependencies.json", dependenciesView(facts));
    }
    const turn = facts.progress.discussion.at(-1);
    if (turn) this.#once(turn, DISCUSSION_FILE, () => discussionView(facts));
    const latest = milestones.at(-1);
    if (latest) this.#once(latest, "history.json", () => historyView(facts));
  }

  #once(source: object, name: string, view: () => object | string): void {
    if (this.#written.has(source)) return;
    this.#put(name, view());
    this.#written.add(source);
  }

  #put(name: string, view: object | string): void {
    const [path, text] = [join(this.folder, name), typeof view === "string" ? view : formatJson(view)];
    if (readText(path) !== text) writeAtomic(path, text);
  }
}
