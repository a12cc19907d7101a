// What all of a person's decisions have in common.
import { DRAFTS } from "../../core/chain.ts";
import { appendAnswer } from "../../core/documents/discovery.ts";
import { hint, RUN } from "../../core/hint.ts";
import { HarnessError } from "../../core/error.ts";
import { sentBack } from "../../core/stages/integration.ts";
import { isAnswered } from "../../core/stages/stage.ts";
import { type Progress, taskProgress } from "../../core/progress.ts";
import type { DocumentEdits } from "../../store/document_files.ts";
import { syncQueue } from "../feature/queue.ts";
import type { Event } from "../../core/events.ts";
import type { Facts } from "../../core/facts.ts";
import { currentUser } from "../feature/project.ts";
import type { Feature } from "../feature/feature.ts";

const MAX_ANSWER_LENGTH = 20_000;

export interface Decider {
  /** By default git's user. */
  by?: string;
  /** Set if a host passed the decision on, so that the harness did not hear it from the person. */
  relayed?: boolean;
}

/** Records a decision on an open feature, and brings the queue up to date with it. */
export async function decide(
  feature: Feature,
  { by = currentUser(feature.project), relayed }: Decider,
  eventsFor: (facts: Facts, who: Decider & { by: string }) => Event[] | Promise<Event[]>,
): Promise<Facts> {
  await feature.update((facts) => {
    assertOpen(facts);
    return eventsFor(facts, { by, relayed });
  });
  await syncQueue(feature);
  return feature.facts();
}

/** Adds an answer to discovery.md, where every later agent finds it. */
export function answerEdits(feature: Feature, question: string, answer: string): DocumentEdits {
  const discovery = feature.documents().get(DRAFTS.interviewer) ?? "";
  return [[DRAFTS.interviewer, appendAnswer(discovery, question, answer)]];
}

export async function addAnswer(feature: Feature, question: string, answer: string): Promise<void> {
  await feature.update(() => feature.asEvents(answerEdits(feature, question, answer)));
}

/** A task's last work as its next attempt, which needs no developer if it is `submitted`. */
export function workAgain(progress: Progress, task: string, submitted: boolean): Event {
  const { work, attempts } = taskProgress(progress, task);
  const { from = progress.accepted, tree = from, digest = "", denied = [], said } = work ?? {};
  return { type: "worked", task, attempt: attempts + 1, from, tree, digest, denied, said, submitted };
}

export function resumption(facts: Facts, by: string): Event[] {
  const { progress, chain } = facts;
  const { parked, sinceResume } = progress;
  const answered = parked ? (chain.discovery?.answers.length ?? 0) > parked.answers : isAnswered(facts);
  // A drafter that gave no usable reply has yet to act on the earlier answer.
  const owed = sinceResume.answered && sinceResume.refusedReplies.some(({ task }) => task === undefined);
  const keeps_request = progress.request && !progress.request.task || undefined;
  const resumed: Event = { type: "resumed", by, answered: answered || owed, keeps_request };
  // An answer to a refused commit, or to a major dependency change, is work for a developer.
  const detail = sinceResume.commitRefusal
    ? `The repository's commit hook refused the change:\n${sinceResume.commitRefusal.output}`
    : parked?.park.kind === "dependencies"
    ? `A person did not accept these dependency changes; follow their answer: ${
      parked.park.evidence.join(", ")
    }`
    : undefined;
  if (!answered || !detail) return [resumed];
  return [sentBack(progress, sinceResume.commitRefusal ? "commit_hook" : "person", [{ detail }]), resumed];
}

export function assertOpen({ id, progress: { closed } }: Facts): void {
  if (!closed) return;
  throw new HarnessError("refusal", `Feature ${id} is ${closed.type}`, {
    hint: hint`Further work is a new feature: ${RUN.add("<request>")}`,
  });
}

export function usableText(text: string, hint: string): string {
  if (text.trim() === "") throw new HarnessError("usage", "The text is empty", { hint });
  if (text.length <= MAX_ANSWER_LENGTH) return text.trim();
  throw new HarnessError("usage", `The text is over the limit of ${MAX_ANSWER_LENGTH} characters`, { hint });
}
