import { chainFolder, type Criterion } from "./chain.ts";
import type { Facts } from "./facts.ts";
import { oneLine, printable } from "./text.ts";

export const FEATURE_TRAILER = "Harness-Feature";
export const TASK_TRAILER = "Harness-Task";
export const CHANGESET_TRAILER = "Harness-Changeset";

const CONVENTIONAL = /^[a-z]+(\(.+\))?!?: /;
const LINE_LENGTH = 72;

export function commitMessage(
  { id, chain, progress }: Facts,
  changeset: string,
  recentSubjects: string[],
): string {
  return message(
    subjectFor(titleOf(progress.opened.description) || id, recentSubjects),
    listed(chain.discovery?.criteria ?? []),
    wrap(`The plan, reviews and journal are in ${chainFolder(id)}`),
    `${FEATURE_TRAILER}: ${id}\n${CHANGESET_TRAILER}: ${changeset}\n`,
  );
}

/** The subject is the task's heading in the plan. */
export function taskCommitMessage(
  { id, chain }: Facts,
  task: string,
  changeset: string,
  recentSubjects: string[],
): string {
  const { heading = "", satisfies = [] } = chain.plan?.tasks.find((each) => each.id === task) ?? {};
  return message(
    subjectFor(titleOf(heading) || task, recentSubjects),
    listed(chain.discovery?.criteria.filter((criterion) => satisfies.includes(criterion.id)) ?? []),
    `${FEATURE_TRAILER}: ${id}\n${TASK_TRAILER}: ${task}\n${CHANGESET_TRAILER}: ${changeset}\n`,
  );
}

/** A request's first line of words, less any heading mark. */
export function titleOf(description: string): string {
  return oneLine(/^.*[\p{L}\p{N}].*$/mu.exec(description)?.[0].replace(/^[\s#]+/, "") ?? "", 200);
}

/** It follows the style of `recentSubjects`, since a commit-msg hook may insist on that. */
function subjectFor(sentence: string, recentSubjects: string[]): string {
  const title = sentence.replace(/\.$/, "");
  const conventional =
    recentSubjects.filter((subject) => CONVENTIONAL.test(subject)).length * 2 > recentSubjects.length;
  const subject = CONVENTIONAL.test(title)
    ? title
    : conventional
    ? `feat: ${title.replace(/^\p{Lu}(?!\p{Lu})/u, (letter) => letter.toLowerCase())}`
    : title.replace(/^\p{Ll}+(?= )/u, (word) => word.charAt(0).toUpperCase() + word.slice(1));
  return oneLine(subject, LINE_LENGTH);
}

function listed(criteria: Criterion[]): string {
  return criteria.map(({ id, text }) => wrap(`- ${id}: ${oneLine(text, 400)}`)).join("\n");
}

function message(...paragraphs: string[]): string {
  return printable(paragraphs.filter(Boolean).join("\n\n"));
}

function wrap(text: string): string {
  return text.replace(new RegExp(`(?=.{${LINE_LENGTH + 1}})(.{1,${LINE_LENGTH - 2}}) `, "g"), "$1\n  ");
}
