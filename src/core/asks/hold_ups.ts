// The questions that can come up at any stage.
import { chainFolder, describeProblem, type Problem } from "../chain.ts";
import type { CheckResult, EntryOf } from "../events.ts";
import type { Facts } from "../facts.ts";
import type { Refusal } from "../refusal.ts";
import { oneLine, sentence } from "../text.ts";
import { ANSWER, APPROVE, type Ask, ask, REJECT, REQUEUE } from "./ask.ts";

export function faultyDocument(facts: Facts, problems: Problem[]): Ask {
  const folder = chainFolder(facts.id);
  const open = problems[0]?.rule === "R1" ? facts.chain.discovery?.openPoints[0] : undefined;
  // Once the interviewer has asked, the gaps in its draft are only noise beside the question.
  const shown = open?.asked ? problems.filter(({ rule }) => rule === "R1") : problems;
  const question = open?.asked
    ? open.text
    : open
    ? `What is the decision on "${oneLine(open.text, 300)}"?`
    : `${problems[0]?.file}: ${sentence(problems[0]?.message ?? "", 500)} How should this be put right?`;
  return ask(facts, "document", [open ? "open_questions" : `invalid:${problems[0]?.file}`], {
    question,
    evidence: shown.map((problem) => describeProblem(problem, folder)),
    actions: open
      ? [ANSWER]
      : [{ ...REQUEUE, after: "edit the file" }, { ...ANSWER, meaning: "have it redrafted" }],
  });
}

export function noUsableReply(facts: Facts, replies: EntryOf<"reply_refused">[]): Ask {
  const { role, task, problems = [] } = replies.at(-1) ?? {};
  return ask(facts, "surroundings", [`invalid_reply:${role}`], {
    question: `The ${role} gave no usable reply${task ? ` for ${task}` : ""} in two tries. ` +
      `${sentence(problems[0] ?? "", 300)} Should it try again, or be told something first?`,
    evidence: [...new Set(replies.flatMap((reply) => reply.problems))],
    actions: [REQUEUE, ANSWER],
  });
}

export function haltedByScript(facts: Facts, { name, outcome, output }: CheckResult): Ask {
  return ask(facts, "script", [`script:${name}`], {
    question: `The blocking script ${name} ${outcome}. Is what it objects to put right?`,
    evidence: output ? [output] : [],
    actions: [{ ...REQUEUE, after: "mend the cause or the script" }],
  });
}

export function predecessorGone(facts: Facts, other: string): Ask {
  return ask(facts, "surroundings", ["after_abandoned"], {
    question: `This feature was to start from ${other}, which left no commit. Is it still wanted?`,
    evidence: [`Queued with --after ${other}`],
    actions: [{ verb: "abandon", meaning: "close it, and queue it again without --after if so" }],
  });
}

/** An amendment that no task is stopped for, so that it parks nothing. */
export function needsAmendment(facts: Facts, { by, reason, loosens }: EntryOf<"amendment_requested">): Ask {
  return ask(facts, "amendment", ["amendment"], {
    question: `${by} asks to amend the plan: ${sentence(reason, 400)} Do you approve?`,
    evidence: loosens.map((change) => `Approving ${change}`),
    actions: [APPROVE, { ...REJECT, words: "why not" }],
  });
}

export function promptTooLong(facts: Facts, { rule, evidence }: Refusal): Ask {
  return ask(facts, "failure", [`gate:${rule}`], {
    question: `${evidence}. How should it get past gate ${rule}?`,
    evidence: [evidence],
    actions: [{ ...APPROVE, after: "split the task, shorten its contracts or raise the limit" }],
  });
}
