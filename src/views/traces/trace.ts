// Derives a feature's trace from its journal. A span that has ended keeps its id and place as the journal grows.
import { INTEGRATION } from "../../core/chain.ts";
import type { Entry, EntryOf } from "../../core/events.ts";
import type { Facts } from "../../core/facts.ts";
import { stageOf, type TaskMetrics, taskMetrics } from "../metrics.ts";
import { taskProgress } from "../../core/progress.ts";
import { TRACKS } from "../../core/stages/tracks.ts";
import { budgetTokens } from "../../core/usage.ts";
import { type Leaf, leavesOf, type Scores, taskScores } from "./leaves.ts";
import { classLabel, type Span, stableId, type Trace } from "./span.ts";

/** The stages that take no time to speak of, so that `metrics` does not name them. */
const STAGE_OF_EVENT: Record<string, string> = {
  scheduled: "approval",
  approved: "approval",
  rejected: "approval",
  versioned: "version",
};

/** `isOver` says that the feature is closed and nothing runs it, so a call that has not ended never will. */
export function traceOf(facts: Facts, entries: readonly Entry[], isOver = false): Trace {
  const builder = new TraceBuilder(facts);
  for (const entry of entries) builder.add(entry);
  if (isOver) builder.endLostCalls();
  return builder.trace;
}

function traceIdOf({ id, progress: { opened } }: Facts): string {
  return stableId(32, id, opened.at, opened.by);
}

class TraceBuilder {
  readonly trace: Trace;
  readonly #root: Span;
  /** The spans that are open, by name. */
  readonly #stages = new Map<string, Span>();
  readonly #tasks = new Map<string, Span>();
  readonly #calls = new Map<string, Span>();
  readonly #metrics: Map<string, TaskMetrics>;
  readonly #byId = new Map<string, Span>();
  /** When something last happened inside each span. */
  readonly #lastActive = new Map<Span, number>();
  readonly #twins = new Map<string, number>();
  readonly #checkRuns = new Set<string>();
  #entry: Entry;
  #stage: Span | undefined;
  #asking: string | undefined;
  #session: string | undefined;
  #budget: number | undefined;
  #spent = 0;

  constructor(private readonly facts: Facts) {
    const { opened } = facts.progress;
    this.#entry = opened;
    this.#metrics = new Map(taskMetrics(facts).map((task) => [task.id, task]));
    this.trace = { id: traceIdOf(facts), feature: facts.id, track: opened.track, spans: [], scores: [] };
    this.#root = this.#open(undefined, { kind: "feature", name: facts.id, input: opened.description });
  }

  add(entry: Entry): void {
    this.#entry = entry;
    if (entry.type === "activated" || entry.type === "call_started") this.#session = entry.session;
    if (entry.type === "approved") this.#budget = entry.budget;
    if (entry.type === "imported") this.#spent += entry.tokens;
    this.#root.session = this.#session ?? this.#root.session;

    const call = this.#calls.get("call" in entry ? entry.call : "during" in entry && entry.during || "");
    if (entry.type === "call_started") return this.#startCall(entry);
    if (entry.type === "call_used" || entry.type === "call_ended") {
      return call && this.#updateCall(call, entry);
    }
    if (entry.type === this.facts.progress.closed?.type) return this.#close(entry);

    const parent = call ?? this.#parentFor(entry);
    for (const leaf of leavesOf(entry.type === "checked" ? this.#timed(entry) : entry, this.facts)) {
      const span = this.#open(parent, leaf);
      this.#end(span, leaf.end ?? span.start);
      this.#score(span, leaf.scores ?? {});
    }
    if (entry.type === "judged" && entry.verdict.status === "pass") this.#endTask(entry.task);
    if (entry.type === "cleared") this.#session = undefined;
  }

  endLostCalls(): void {
    for (const call of this.#calls.values()) this.#endCall(call, "lost", this.#lastActiveIn(call));
  }

  get #now(): number {
    return Date.parse(this.#entry.at);
  }

  #parentFor(entry: Entry): Span {
    if (this.#root.end !== undefined) return this.#root;
    const name = STAGE_OF_EVENT[entry.type] ?? stageOf(entry);
    const track: readonly string[] = TRACKS[this.facts.progress.opened.track];
    if (name && track.includes(name) && name !== this.#stage?.name) this.#enterStage(name);
    const stage = this.#stage ?? this.#root;
    // A question about a task, and its answer, stand between that task's attempts.
    if (entry.type === "parked") this.#asking = entry.park.reasons[0]?.split(":")[1];
    if (entry.type === "parked" || entry.type === "resumed") {
      return this.#tasks.get(this.#asking ?? "") ?? stage;
    }
    const task = "task" in entry ? entry.task : undefined;
    // A task's commit follows the verdict that ended its span.
    if (!task || task === INTEGRATION || entry.type === "task_committed") return stage;
    const span = this.#tasks.get(task) ?? this.#open(stage, { kind: "task", name: task });
    this.#tasks.set(task, span);
    return span;
  }

  /** A stage with unfinished work stays open, as the tasks do while the plan is revised. */
  #enterStage(name: string): void {
    const busy = new Set([...this.#tasks.values(), ...this.#calls.values()].map(({ parent }) => parent));
    for (const stage of this.#stages.values()) {
      if (stage.name === name || busy.has(stage.id)) continue;
      this.#end(stage, this.#lastActiveIn(stage));
      this.#stages.delete(stage.name);
    }
    this.#stage = this.#stages.get(name) ?? this.#open(this.#root, { kind: "stage", name });
    this.#stages.set(name, this.#stage);
  }

  /** Results that were taken over from an earlier run on the same files took no time now. */
  #timed(entry: EntryOf<"checked">): Entry {
    const run = JSON.stringify([entry.changeset, entry.results]);
    const isReused = this.#checkRuns.has(run);
    this.#checkRuns.add(run);
    return isReused
      ? { ...entry, results: entry.results.map((result) => ({ ...result, seconds: 0 })) }
      : entry;
  }

  #startCall(entry: EntryOf<"call_started">): void {
    const { call, role, task, attempt, provider, model } = entry;
    const specialist = this.#metrics.get(task ?? "")?.specialist;
    const attributes = { call, role, task, specialist, attempt, provider };
    this.#calls.set(
      call,
      this.#open(this.#parentFor(entry), { kind: "call", name: role, model, attributes }),
    );
  }

  #updateCall(call: Span, entry: EntryOf<"call_used" | "call_ended">): void {
    call.usage = entry.usage ?? call.usage;
    if (entry.type === "call_used") return void this.#lastActive.set(call, this.#now);
    call.model = entry.model ?? call.model;
    // A call that a crash cut off is noticed only by the next run, which may be days later.
    this.#endCall(call, entry.outcome, entry.outcome === "lost" ? this.#lastActiveIn(call) : this.#now);
  }

  #endCall(call: Span, outcome: string, at: number): void {
    const tokens = call.usage && budgetTokens(call.usage);
    this.#spent += tokens ?? 0;
    Object.assign(call.attributes, { outcome, tokens, tokens_spent: this.#spent, budget: this.#budget });
    if (outcome !== "replied") {
      Object.assign(call, { status: outcome, level: outcome === "failed" ? "error" : "warning" });
    }
    if (tokens && this.#budget) this.#score(call, { budget_spent_pct: 100 * this.#spent / this.#budget });
    this.#end(call, at);
    this.#calls.delete(String(call.attributes.call));
  }

  #endTask(id: string): void {
    const [span, metrics] = [this.#tasks.get(id), this.#metrics.get(id)];
    if (!span) return;
    this.#tasks.delete(id);
    this.#end(span, this.#lastActiveIn(span));
    if (!metrics) return;
    const { specialist, passed, attempts, estimate, actual } = metrics;
    const failed = taskProgress(this.facts.progress, id).verdicts.findLast((it) =>
      it.verdict.status === "fail"
    );
    const failure_class = classLabel(failed?.verdict.failure_class);
    span.attributes = { task: id, specialist, passed, attempts, estimate, actual, failure_class };
    if (!passed) Object.assign(span, { level: "warning", status: "unfinished" });
    this.trace.scores = this.trace.scores.filter(({ task }) => task !== id);
    this.#score(span, taskScores(metrics), id);
  }

  #close(entry: Entry): void {
    for (const task of this.#tasks.keys()) this.#endTask(task);
    for (const stage of this.#stages.values()) {
      this.#end(stage, stage === this.#stage ? this.#now : this.#lastActiveIn(stage));
    }
    const commit = entry.type === "committed" ? entry.commit : undefined;
    this.#root.attributes = { outcome: entry.type, commit, budget: this.#budget };
    this.#root.status = entry.type;
    this.#end(this.#root, this.#now);
    this.#score(this.#root, { finished: entry.type !== "abandoned" });
  }

  #open(parent: Span | undefined, { scores: _, end: __, ...leaf }: Leaf): Span {
    // Not by line number, which would shift every later id if a damaged line were deleted.
    const key = JSON.stringify([this.#entry.at, leaf.kind, leaf.name]);
    const twins = this.#twins.get(key) ?? 0;
    this.#twins.set(key, twins + 1);
    const span: Span = {
      id: stableId(16, this.trace.id, key, twins),
      parent: parent?.id,
      start: this.#now,
      session: this.#session,
      attributes: {},
      ...leaf,
    };
    this.trace.spans.push(span);
    this.#byId.set(span.id, span);
    // Checks are recorded when they end, so they can begin before the stage that they open.
    for (const above of this.#ancestorsOf(span)) above.start = Math.min(above.start, span.start);
    return span;
  }

  #end(span: Span, at: number): void {
    span.end = Math.max(span.start, at);
    for (const above of this.#ancestorsOf(span)) {
      this.#lastActive.set(above, Math.max(this.#lastActiveIn(above), span.end));
    }
  }

  *#ancestorsOf({ parent }: Span): Iterable<Span> {
    const above = this.#byId.get(parent ?? "");
    if (!above || above.end !== undefined) return;
    yield above;
    yield* this.#ancestorsOf(above);
  }

  #lastActiveIn(span: Span): number {
    return this.#lastActive.get(span) ?? span.start;
  }

  #score({ id: span }: Span, values: Scores, task?: string): void {
    for (const [name, value] of Object.entries(values)) {
      if (value !== null && value !== undefined) this.trace.scores.push({ span, task, name, value });
    }
  }
}
