// One look at GitHub: new issues, then for each feature what people and CI have said, its push, and its comment.
import { describeError } from "../../core/error.ts";
import type { Board } from "../../engine/harness/board.ts";
import { Outage } from "../../exec/git/github.ts";
import { takeCommands } from "./commands.ts";
import { show } from "./comment.ts";
import { type Context, isOver, type Thread } from "./context.ts";
import { takeIssue } from "./issues.ts";
import { mendIfBroken, takeEnding, takeReviews } from "./pull_request.ts";
import type { Glance } from "./repository.ts";

const LONGEST_BACKOFF_SECONDS = 600;

/** The seconds to wait after so many failures in a row. */
export function backoff(poll: number, failures: number): number {
  return Math.max(poll, Math.min(poll * 2 ** (failures - 1), LONGEST_BACKOFF_SECONDS));
}

export class Poller {
  /** How each issue and pull request looked when it was last read through. */
  readonly #read = new Map<number, string>();
  /** The jobs that have failed. Each waits by itself, and the others go on. */
  readonly #troubles = new Map<string, { failures: number; until: number; message: string }>();

  constructor(
    private readonly context: Context,
    private readonly board: Board,
    private readonly onNotice: (message: string) => void,
  ) {}

  async poll(): Promise<void> {
    const { context } = this;
    const issues = await context.github.labelledIssues();
    const known = await this.#threads();
    for (const issue of issues) {
      await this.#attempt(`queue #${issue.number}`, () => takeIssue(context, issue, known.get(issue.number)));
    }

    const threads = await this.#threads();
    const live = [...threads.values()].filter(({ feature }) => !isOver(feature.facts()));
    const places = live.flatMap((thread) => [thread.number, this.#pullRequestOf(thread) ?? thread.number]);
    const glances = await context.github.glanceAt([...new Set(places)]);
    for (const thread of live) {
      await this.#attempt(`follow #${thread.number}`, () => this.#follow(thread, glances));
    }

    const noted = issues.map(({ number }) => number).filter((number) => context.memory.notes.has(number));
    for (const number of new Set([...threads.keys(), ...noted])) {
      const trouble = this.#troubles.get(`follow #${number}`)?.message;
      await this.#attempt(
        `comment on #${number}`,
        () => show(context, number, threads.get(number)?.feature, trouble),
      );
    }
  }

  async #follow(thread: Thread, glances: Map<number, Glance>): Promise<void> {
    const { context } = this;
    const { number, feature } = thread;
    await feature.refresh();
    const place = this.#pullRequestOf(thread);
    const glance = glances.get(place ?? 0);
    const pull = glance && "state" in glance ? glance : undefined;
    if (place && pull && pull.state !== "OPEN") return await takeEnding(context, thread, place, pull);

    // Commands count from when there is a comment to answer.
    const isOnShow = context.memory.shown.get(number)?.feature === feature.id;
    for (const each of isOnShow ? new Set([number, place ?? number]) : []) {
      const look = JSON.stringify(glances.get(each));
      if (!look || this.#read.get(each) === look) continue;
      await takeCommands(context, thread, each);
      if (each === place) await takeReviews(context, thread, place);
      this.#read.set(each, look);
    }
    const hasPushed = await feature.publish(context.signal);
    const { closed, pullRequest } = feature.facts().progress;
    if (hasPushed && closed) this.onNotice(`#${number}: Pushed to ${pullRequest?.url}`);
    if (pull && !hasPushed) await mendIfBroken(context, thread, pull);
  }

  /** For each issue, its latest feature. One that was finished before this front met it is left alone. */
  async #threads(): Promise<Map<number, Thread>> {
    const { board, context: { github, memory } } = this;
    do await board.refresh(); while (board.isLoading);
    const cards = board.cards.toSorted((a, b) =>
      a.facts.progress.opened.at < b.facts.progress.opened.at ? -1 : 1
    );
    return new Map(cards.flatMap(({ id, feature, facts }) => {
      const { opened, closed, pullRequest } = facts.progress;
      const number = opened.issue ?? github.numberOf(pullRequest?.url);
      if (!number || !feature.exists) return [];
      const isFollowed = !closed || pullRequest && !isOver(facts) ||
        memory.shown.get(number)?.feature === id ||
        opened.issue && memory.notes.has(number);
      return isFollowed ? [[number, { number, feature }]] : [];
    }));
  }

  #pullRequestOf({ feature }: Thread): number | undefined {
    return this.context.github.numberOf(feature.facts().progress.pullRequest?.url);
  }

  async #attempt(job: string, work: () => Promise<void>): Promise<void> {
    const { harness, signal } = this.context;
    const { failures = 0, until = 0, message: last } = this.#troubles.get(job) ?? {};
    if (Date.now() < until) return;
    try {
      await work();
      this.#troubles.delete(job);
    } catch (error) {
      if (error instanceof Outage || signal.aborted) throw error;
      const message = `Cannot ${job}, and will try again: ${describeError(error)}`;
      if (message !== last) this.onNotice(message);
      const seconds = backoff(harness.config.github.poll, failures + 1);
      this.#troubles.set(job, { failures: failures + 1, until: Date.now() + seconds * 1000, message });
    }
  }
}
