// The queue gives the order of work. What it says of each feature follows from that feature's journal.
import { ledgerPaths, questionsOf, type QueueEntry, queueOf } from "../artifacts/queue.ts";
import { spendOf } from "../core/budget.ts";
import { HarnessError } from "../core/error.ts";
import type { Progress } from "../core/progress.ts";
import { exclude } from "../git/exclude.ts";
import type { Feature } from "./feature.ts";
import type { Project } from "./project.ts";

export function queueStatusOf({ closed, parked }: Progress): QueueEntry["status"] {
  if (closed) return closed.type === "abandoned" ? "abandoned" : "done";
  return parked ? "parked" : "pending";
}

/** Writes where the feature stands into both ledgers, and adds it to the queue if it is not there. */
export function syncLedgers(feature: Feature): void {
  const { id, project, home } = feature;
  const place = { ...project, repository: { ...project.repository, root: home } };
  queueOf(place).update(({ features }) => {
    const { progress } = feature.facts();
    const { opened: { description, auto_approve, at }, parked, holdUp, resumedAt } = progress;
    const known = features.find((entry) => entry.id === id);
    const entry = known ?? { id, description, status: "pending", auto_approve, queuedAt: at };
    if (!known) features.push(entry);
    entry.status = queueStatusOf(progress);
    entry.requeuedAt = resumedAt ?? entry.requeuedAt;
    entry.lastTokens = spendOf(progress).tokens || undefined;
    entry.error = holdUp?.type === "stalled" ? holdUp.message : undefined;

    const questions = questionsOf(place);
    if (!parked && !questions.read().parked.some((asked) => asked.id === id)) return;
    questions.update((content) => {
      content.parked = content.parked.filter((asked) => asked.id !== id);
      if (parked) content.parked.push({ id, description, ...parked.park });
    });
  });
}

/** Puts a feature at `position`, counted from 1 among those that are still open. */
export function moveInQueue(project: Project, id: string, position: number): void {
  queueOf(project).update(({ features }) => {
    const isOpen = ({ status }: QueueEntry): boolean => status === "pending" || status === "parked";
    const entry = features.find((entry) => entry.id === id && isOpen(entry));
    if (!entry) {
      throw new HarnessError("usage", `No open feature "${id}" is in the queue`, {
        hint: "See: agent-harness queue list",
      });
    }
    features.splice(features.indexOf(entry), 1);
    const displaced = features.filter(isOpen)[position - 1];
    features.splice(displaced ? features.indexOf(displaced) : features.length, 0, entry);
  });
}

/** While the queue is paused, a loop finishes the steps that it has begun and starts no other. */
export function pauseQueue(project: Project, paused: boolean): void {
  exclude(project.repository, ledgerPaths(project.config));
  queueOf(project).update((queue) => queue.paused = paused || undefined);
}
