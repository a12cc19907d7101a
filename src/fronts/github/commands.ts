// `/harness …` in a comment: a decision, if it comes from someone with write access.
import type { Action, Ask } from "../../core/asks/ask.ts";
import { sha256 } from "../../core/documents/signature.ts";
import { visibleText } from "../../core/documents/visible_text.ts";
import { HarnessError } from "../../core/error.ts";
import type { Facts } from "../../core/facts.ts";
import { openAsk } from "../../core/next_step.ts";
import { oneLine } from "../../core/text.ts";
import { offeredSignature } from "../../engine/harness/pure.ts";
import { type Context, isOver, type Thread } from "./context.ts";
import type { Comment } from "./repository.ts";

/** Only at the very start, so that to quote or mention a command does nothing. */
export function parseCommand(body: string): { verb: string; words: string } | undefined {
  const [, verb, words = ""] = /^\/harness\s+(\S+)([^]*)/i.exec(body.trim()) ?? [];
  return verb ? { verb: verb.toLowerCase(), words: visibleText(words) } : undefined;
}

/** The others need a flag or a terminal. */
export function isRemote({ verb, red_base, max_cost }: Action): boolean {
  return verb !== "interview" && !red_base && !max_cost;
}

/** Not one that the loop has yet to reach, since it may approve that plan by itself. */
export function questionOf(facts: Facts): Ask | undefined {
  const ask = openAsk(facts);
  return facts.progress.parked || ask?.kind === "amendment" ? ask : undefined;
}

/** Changes whenever the question is asked anew, or a yes would sign something else. */
export function fingerprintOf(facts: Facts): string | undefined {
  const { parked, accepted } = facts.progress;
  const ask = questionOf(facts);
  return ask && sha256(JSON.stringify([ask, parked && [parked.at, accepted], offeredSignature(facts)]));
}

/** `place` is the thread's issue or its pull request. */
export async function takeCommands(context: Context, thread: Thread, place: number): Promise<void> {
  const { github, memory } = context;
  const { number, feature } = thread;
  const since = memory.shown.get(number)?.since ?? "";
  const writers = new Map<string, boolean>();
  for (const comment of await github.comments(place)) {
    const { id, author: by, body, createdAt } = comment;
    const [key, command] = [`comment ${id}`, parseCommand(body)];
    if (!command || !by || createdAt < since || memory.has(key)) continue;
    writers.set(by, writers.get(by) ?? await github.canWrite(by));
    // On the record, so that it does not come to life if they are given access later.
    if (!writers.get(by)) await memory.ignore(key);
    else {
      await memory.once({
        key,
        number,
        title: `/harness ${oneLine(command.verb, 20)} by ${by}`,
        by,
        feature,
        carryOut: () => decide(context, thread, comment, { ...command, by }),
      });
    }
  }
}

async function decide(
  { memory, signal }: Context,
  { number, feature }: Thread,
  { createdAt, lastEditedAt }: Comment,
  { verb, words, by }: { verb: string; words: string; by: string },
): Promise<unknown> {
  // Others can edit a comment, and it would still bear its author's name.
  if (lastEditedAt) refuse("The comment has been edited", "Write a new one");
  if (isOver(feature.facts())) refuse("The feature was over by then", "Open an issue for what is left");
  if (verb === "revise") {
    await feature.takeInPushes(signal);
    return await feature.revise(words, { by });
  }
  const facts = feature.facts();
  const action = questionOf(facts)?.actions.find((action) => action.verb === verb && isRemote(action)) ??
    refuse("That is not among the commands on offer");
  const shown = memory.shown.get(number);
  if (!shown || shown.question !== fingerprintOf(facts) || createdAt < shown.askedAt) {
    refuse("What is asked is no longer what was on show then", "Read this comment again");
  }
  switch (action.verb) {
    case "approve":
      // It may be a condition, which an approval would drop.
      if (words) refuse("An approval takes no words", "To ask for a change, reject");
      return await feature.approve({
        by,
        budget: action.budget,
        shown: offeredSignature(facts),
        changeset: facts.progress.accepted,
      });
    case "reject":
      return await feature.reject(words, { by });
    case "answer":
      return await feature.answer(words, { by });
    case "requeue":
      return await feature.requeue({ by });
    case "abandon":
      return await feature.abandon({ by });
  }
}

function refuse(message: string, hint?: string): never {
  throw new HarnessError("refusal", message, { hint });
}
