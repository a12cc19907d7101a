// A person's decision. It is asked of them directly where the client can, and is otherwise the host's word.
import { z } from "zod";
import type { Ask } from "../../core/asks/ask.ts";
import { HarnessError } from "../../core/error.ts";
import type { Facts } from "../../core/facts.ts";
import { openAsk } from "../../core/next_step.ts";
import type { Decider } from "../../engine/decisions/decide.ts";
import { offeredSignature } from "../../engine/harness/pure.ts";
import type { FeatureHandle } from "../../engine/harness/feature_handle.ts";
import { usableText } from "../../engine/harness/pure.ts";
import { authorName } from "../../exec/git/author.ts";
import { choicesFor, type Reply, withRemark } from "./directions.ts";
import { proceed } from "./ticket/view.ts";
import type { Choice, Context } from "./tool.ts";

const UNDECIDED = "The user was asked, and made no decision. Stop, and wait for what they say.";

/** Takes the decision that the host says was made, and goes on from there. */
export async function passOn(context: Context, feature: FeatureHandle, relayed: Choice): Promise<Reply> {
  const isDecided = await decide(context, feature, relayed);
  const reply = await proceed(context, feature);
  return isDecided ? reply : withRemark(UNDECIDED, reply);
}

/** Returns whether a decision was made. With nothing `relayed`, only the person's own can be. */
export async function decide(context: Context, feature: FeatureHandle, relayed?: Choice): Promise<boolean> {
  const { host, harness } = context;
  const facts = feature.facts();
  const seen = { shown: offeredSignature(facts), changeset: facts.progress.accepted };
  const question = openQuestion(facts);
  const choices = choicesFor(question);
  if (relayed && !choices.includes(relayed.decision)) {
    throw new HarnessError(
      "refusal",
      `The open question is not one to ${relayed.decision}: ${question.question}`,
      {
        hint: `The user may ${choices.join(" or ")}`,
      },
    );
  }
  const own = await host.elicit(
    [`${facts.id}: ${question.question}`, ...question.evidence].join("\n"),
    choices,
  );
  const choice = own ?? relayed;
  if (choice === undefined || choice === "declined") return false;

  const { decision } = choice;
  const decider: Decider = own ? { by: authorName(context.harness.root) } : relayer(context);
  // A person who only picks the same choice has given their words to the host already.
  const text = choice.text || (decision === relayed?.decision && relayed.text) || "";
  if (decision === "reject" || decision === "answer") {
    usableText(text, "Nothing was decided. Ask the user what they want, and call again with their words");
  }
  if (decision === "approve") {
    await feature.approve({ ...decider, ...seen });
  } else if (decision === "reject" && question.kind === "confirmation") await feature.reject(text, decider);
  else {
    const redBase = decision === "red_base";
    if (decision === "reject") await feature.reject(text, { by: decider.by });
    else if (decision === "answer") await feature.answer(text);
    else await feature.requeue({ redBase });
    if (!own) {
      await feature.noteRelayed({ host: host.name, decision: redBase ? "requeue" : decision });
    }
  }
  await harness.refreshSolo();
  return true;
}

export const outcomeSchema = z.object({ done: z.boolean(), text: z.string() });

type Outcome = z.infer<typeof outcomeSchema>;

/** For what the host says the person wants, with no question open. `act` gets any words that they add. */
export async function onlyIfWanted(
  context: Context,
  question: string,
  act: (decider: Decider, words?: string) => Promise<Outcome>,
): Promise<Outcome> {
  const own = await context.host.elicit(question, ["approve", "reject"]);
  if (own === undefined) return await act(relayer(context));
  if (own === "declined") return { done: false, text: UNDECIDED };
  if (own.decision === "approve") {
    return await act({ by: authorName(context.harness.root) }, own.text?.trim());
  }
  return {
    done: false,
    text: `The user said no, and nothing was done${own.text ? `. Their words: ${own.text}` : ""}`,
  };
}

export function relayer(context: Context): Decider {
  return { by: `${authorName(context.harness.root)} via ${context.host.name}`, relayed: true };
}

function openQuestion(facts: Facts): Ask {
  const open = openAsk(facts);
  if (open) return open;
  throw new HarnessError("refusal", `Feature ${facts.id} waits for no decision`, { hint: "harness_next" });
}
