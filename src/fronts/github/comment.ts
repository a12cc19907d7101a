// The one comment on an issue: where its feature stands, and the plan or question that waits for a person.
import { type Action, type Ask, commandFor } from "../../core/asks/ask.ts";
import { DRAFTS } from "../../core/chain.ts";
import { fenced } from "../../core/documents/markdown.ts";
import { sha256 } from "../../core/documents/signature.ts";
import type { Facts } from "../../core/facts.ts";
import { nextSteps } from "../../core/next_step.ts";
import { oneLine, printable } from "../../core/text.ts";
import type { FeatureHandle } from "../../engine/harness/feature_handle.ts";
import { asRequested } from "../../engine/harness/pure.ts";
import { paragraphs } from "../shared/status_text.ts";
import { fingerprintOf, isRemote, questionOf } from "./commands.ts";
import { type Context, isOver } from "./context.ts";

const MARK = "<!-- agent-harness -->";
/** GitHub refuses a comment of more than 65,536 characters. */
const MAX_LENGTH = 60_000;

/** All that a comment says, as plain text, so that it can be redacted before it is escaped. */
export interface Content {
  id?: string;
  standing?: string;
  ask?: Pick<Ask, "question" | "evidence" | "actions">;
  documents: [name: string, text: string][];
  canRevise?: boolean;
  notes: string[];
}

/** Writes the comment, if it no longer says what it should. Commands count from `since`, or else from now. */
export async function show(
  { harness, github, memory }: Context,
  number: number,
  feature: FeatureHandle | undefined,
  { trouble, since }: { trouble?: string; since?: string },
): Promise<void> {
  const facts = feature?.facts();
  // The facts move on, so nothing is awaited between these.
  let question = facts && fingerprintOf(facts);
  const content: Content = {
    ...facts ? contentOf(facts) : { documents: [] },
    notes: [memory.notes.get(number), trouble].filter((note) => note !== undefined),
  };
  const difference = question && facts?.progress.approval && await feature?.difference();
  if (difference) content.documents.unshift(["Changes since the last approval", difference]);
  const [before, hash] = [memory.shown.get(number), sha256(JSON.stringify([content, question]))];
  if (before?.hash === hash) return;

  const fit = await harness.fitToPublish(content);
  let body = renderComment(fit);
  if (body.length > MAX_LENGTH) {
    const note = `This is too long to show, and so to answer here. See: agent-harness status ${feature?.id}`;
    [body, question] = [renderComment({ ...fit, ask: undefined, documents: [], notes: [note] }), undefined];
  }
  // A kill may have come between making the comment and noting it.
  const known = before?.comment ?? (await github.comments(number))
    .find(({ viewerDidAuthor, body }) => viewerDidAuthor && body.startsWith(MARK))?.fullDatabaseId;
  const { id: comment, at } = await github.putComment(number, known, body);
  await memory.record({
    type: "shown",
    number,
    comment,
    hash,
    feature: feature?.id,
    since: before && before.feature === feature?.id ? before.since : since ?? at,
    question,
    askedAt: before && before.question === question ? before.askedAt : at,
  });
}

export function renderComment({ id = "", standing, ask, documents, canRevise, notes }: Content): string {
  return paragraphs([
    `${MARK}\n**agent-harness**${standing ? `: \`${id}\` ${standing}` : ""}`,
    ask && `### ${inline(ask.question, 4000)}`,
    ask && ask.evidence.length > 0 && fenced(printable(ask.evidence.join("\n"))),
    ...documents.map(([name, text]) =>
      `<details><summary>${name.replace(/[^\w ./-]/g, "?")}</summary>\n\n${
        fenced(printable(text))
      }\n\n</details>`
    ),
    canRevise && "With write access, reply with one of these:",
    canRevise && [
      ...ask?.actions.map((action) => describeAction(id, action)) ?? [],
      "`/harness revise <what to change>`",
    ].map((line) => `- ${line}`).join("\n"),
    ...notes.map((note) => `> ${inline(note)}`),
  ]);
}

function contentOf(facts: Facts): Omit<Content, "notes"> {
  const ask = questionOf(facts);
  return {
    id: facts.id,
    standing: ask ? "waits for a person." : standingOf(facts),
    ask,
    documents:
      ask?.actions.some(({ verb }) => verb === "approve") || facts.progress.approval && !facts.progress.closed
        ? documentsOf(asRequested(facts))
        : [],
    canRevise: !isOver(facts),
  };
}

function standingOf(facts: Facts): string {
  const { closed, landed, pullRequest, holdUp } = facts.progress;
  if (landed) return `has landed on ${inline(landed.onto)}.`;
  if (closed?.type === "committed" && pullRequest?.url) return `is ready for review: ${pullRequest.url}`;
  if (closed) return `is ${closed.type}.`;
  return `is ${holdUp ? "held up" : "under way"}, at stage ${nextSteps(facts).stage}.`;
}

/** Those that an approval signs. */
function documentsOf({ chain: { discovery, architecture, plan, contracts } }: Facts): Content["documents"] {
  return Object.entries({
    [DRAFTS.interviewer]: discovery && [discovery.body, ...discovery.answers].join("\n\n"),
    [DRAFTS.architect]: architecture?.text,
    [DRAFTS.planner]: plan?.text,
    ...Object.fromEntries(Object.entries(contracts).map(([name, text]) => [`contracts/${name}`, text])),
  }).flatMap(([name, text]) => text ? [[name, text]] : []);
}

function describeAction(id: string, action: Action): string {
  const { verb, words, after, meaning, budget } = action;
  const command = isRemote(action)
    ? `\`/harness ${verb}${words ? ` <${words}>` : ""}\`${budget ? `, for a budget of ${budget} tokens` : ""}`
    : `\`${commandFor(id, action)}\`, where the loop runs`;
  return after ? `${inline(after)}, then ${command}` : meaning ? `${inline(meaning)}: ${command}` : command;
}

/** One line that is no markup, makes no link and mentions nobody. */
function inline(text: string, limit = 1000): string {
  return oneLine(printable(text), limit).replace(/[\\`*_[\]<>|~&$]/g, "\\$&")
    .replace(/[@#]|:(?=\/\/)/g, "$&\u200B");
}
