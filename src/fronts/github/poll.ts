// One look at GitHub: new issues, then for each feature what people and CI have said, its push, and its comment.
import { describeError } from "../../core/error.ts";
import type { Board } from "../../engine/harness/board.ts";
import { isRateLimit, Outage } from "../../exec/git/github.ts";
import { Setbacks } from "../../exec/system/setbacks.ts";
import { takeCommands } from "./commands.ts";
import { show } from "./comment.ts";
import { type Context, isOver, type Thread } from "./context.ts";
import { labellingOf, takeIssue } from "./issues.ts";
import { mendIfBroken, takeEnding, takeReviews } from "./pull_request.ts";
import type { Glance } from "./repository.ts";

const LONGEST_WAIT_MS = 10 * 60_000;
const WHOLE_POLL = "poll GitHub";

export class Poller {
  /** How each issue and pull request looked when it was last read through. */
  readonly #read = new Map<number, string>();
  /** The jobs that have failed. Each waits by itself, and the others go on. */
  readonly #troubles = new Setbacks(LONGEST_WAIT_MS);

  constructor(private readonly context: Context, private readonly board: Board) {}

  /** Returns the milliseconds to wait before the next. */
  async poll(): Promise<number> {
    const { harness, signal, onNotice } = this.context;
    try {
      await this.#poll();
      if (this.#troubles.delete(WHOLE_POLL)) onNotice("GitHub answers again");
      return harness.config.github.poll * 1000;
    } catch (error) {
      return signal.aborted ? 0 : this.#setBack(WHOLE_POLL, error);
    }
  }

  async #poll(): Promise<void> {
    const { context } = this;
    const issues = await context.github.labelledIssues();
    const known = await this.#threads();
    for (const issue of issues) {
      await this.#attempt(`queue #${issue.number}`, () => takeIssue(context, issue, known.get(issue.number)));
    }

    const threads = await this.#threads();
    const live = [...threads.values()].filter(({ feature }) => !isOver(feature.facts()));
    const places = live.flatMap(({ number, place }) => [number, place ?? number]);
    const glances = await context.github.glanceAt([...new Set(places)]);
    for (const thread of live) {
      await this.#attempt(`follow #${thread.number}`, () => this.#follow(thread, glances));
    }

    const noted = issues.map(({ number }) => number).filter((number) => context.memory.notes.has(number));
    for (const number of new Set([...threads.keys(), ...noted])) {
      const { feature, place } = threads.get(number) ?? {};
      const isLive = live.some((thread) => thread.number === number);
      const trouble = isLive ? this.#troubles.causeOf(`follow #${number}`) : undefined;
      // Someone may give a command before there is a comment: right after the label, or on a pull request.
      const label = issues.filter((issue) => issue.number === number).map(labellingOf)
        .find((label) => label?.actor === feature?.facts().progress.opened.by);
      const since = place === number ? "" : label?.createdAt;
      await this.#attempt(`comment on #${number}`, () => show(context, number, feature, { trouble, since }));
    }
  }

  async #follow(thread: Thread, glances: Map<number, Glance>): Promise<void> {
    const { context } = this;
    const { number, place, feature } = thread;
    await feature.refresh();
    const glance = glances.get(place ?? 0);
    const pull = glance && "state" in glance ? glance : undefined;
    const hasEnded = place && pull && pull.state !== "OPEN";
    if (hasEnded) await takeEnding(context, thread, place, pull);

    // Commands are read once there is a comment to say what came of them, even if that is that they came too late.
    const isOnShow = context.memory.shown.get(number)?.feature === feature.id;
    for (const each of isOnShow ? new Set([number, place ?? number]) : []) {
      const look = JSON.stringify(glances.get(each));
      if (!look || this.#read.get(each) === look) continue;
      await takeCommands(context, thread, each);
      if (each === place && !hasEnded) await takeReviews(context, thread, place);
      this.#read.set(each, look);
    }
    if (hasEnded) return;
    const hasPushed = await feature.publish(context.signal);
    const { closed, pullRequest } = feature.facts().progress;
    if (hasPushed && closed) context.onNotice(`#${number}: Pushed to ${pullRequest?.url}`);
    if (pull && !hasPushed) await mendIfBroken(context, thread, pull);
  }

  /** For each issue, its latest feature. One that was finished before this front met it is left alone. */
  async #threads(): Promise<Map<number, Thread>> {
    const { board, context: { github, memory } } = this;
    do await board.refresh(); while (board.isLoading);
    const cards = board.cards.toSorted((a, b) =>
      a.facts.progress.opened.at < b.facts.progress.opened.at ? -1 : 1
    );
    const threads = new Map<number, Thread>();
    for (const { id, feature, facts } of cards) {
      const { opened, closed, pullRequest } = facts.progress;
      const place = await github.numberOf(pullRequest?.url);
      const number = opened.issue ?? place;
      if (!number || !feature.exists) continue;
      const isFollowed = !closed || pullRequest && !isOver(facts) ||
        memory.shown.get(number)?.feature === id ||
        opened.issue && memory.notes.has(number);
      if (isFollowed) threads.set(number, { number, place, feature });
    }
    return threads;
  }

  async #attempt(job: string, work: () => Promise<void>): Promise<void> {
    if (this.#troubles.holds(job)) return;
    try {
      await work();
      this.#troubles.delete(job);
    } catch (error) {
      if (isRateLimit(error) || this.context.signal.aborted) throw error;
      this.#setBack(job, error);
    }
  }

  /** Returns the milliseconds for which the job waits. */
  #setBack(job: string, error: unknown): number {
    const { harness, onNotice } = this.context;
    const message = `Cannot ${job}: ${describeError(error)}`;
    const first = Math.max(harness.config.github.poll, isRateLimit(error) ? error.seconds : 0);
    const { delay, isNews } = this.#troubles.add(job, message, first * 1000);
    if (isNews) onNotice(`${message}. Trying again in ${Math.ceil(delay / 1000)} s`);
    // An outage passes without anyone's help.
    if (isNews && !(error instanceof Outage)) void harness.tellOfFault({ message }, { onNotice });
    return delay;
  }
}
