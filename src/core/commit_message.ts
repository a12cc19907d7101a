// Commit messages, in the style of the repository's recent ones and within commitlint's usual rules.
import { type Criterion, INTEGRATION, recordPath } from "./chain.ts";
import type { Facts } from "./facts.ts";
import { taskProgress } from "./progress.ts";
import { oneLine, printable } from "./text.ts";

export const FEATURE_TRAILER = "Harness-Feature";
export const TASK_TRAILER = "Harness-Task";
const CHANGESET_TRAILER = "Harness-Changeset";
export const RELEASE_TRAILER = "Harness-Release";
export const UNDO_TRAILER = "Harness-Undo";

const CONVENTIONAL = /^[a-z]+(\(.+\))?!?: /;
const TYPES = { major: "feat!", minor: "feat", patch: "fix" };
const LINE_LENGTH = 72;
const SHORT_SUBJECT = 50;
/** A request that talks to someone, as no subject does. */
const CHATTY = /\b(?:hey|hi|please|pls|thanks|you|i|we|our)\b|[?!]|\. /i;

/** The best first. The others are for a commit-msg hook that refuses it. */
export function commitMessages(facts: Facts, changeset: string, recentSubjects: string[]): string[] {
  const { id, chain, progress } = facts;
  const [title, type] = [titleOfChange(facts), TYPES[progress.version?.level ?? "minor"]];
  const trailers = `${FEATURE_TRAILER}: ${id}\n${CHANGESET_TRAILER}: ${changeset}\n`;
  const body = [
    listed(chain.discovery?.criteria ?? []),
    wrap(`The plan and the evidence are in ${recordPath(id)}`),
  ];
  const usual = isConventional(recentSubjects) ? type : undefined;
  const scope = recentSubjects.flatMap((subject) => /^[a-z]+(\(.+?\))/.exec(subject)?.[1] ?? [])[0] ?? "";
  return [
    ...new Set([
      message(subjectFor(title, usual), ...body, trailers),
      message(subjectFor(title, usual ? undefined : type), ...body, trailers),
      message(subjectFor(title, usual, SHORT_SUBJECT), trailers),
      message(
        subjectFor(title.toLowerCase(), type.replace(/!?$/, (mark) => scope + mark), SHORT_SUBJECT),
        trailers,
      ),
    ]),
  ];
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
    subjectFor(titleOf(heading) || task, isConventional(recentSubjects) ? "feat" : undefined),
    listed(chain.discovery?.criteria.filter((criterion) => satisfies.includes(criterion.id)) ?? []),
    `${FEATURE_TRAILER}: ${id}\n${TASK_TRAILER}: ${task}\n${CHANGESET_TRAILER}: ${changeset}\n`,
  );
}

export function releaseMessage(version: string, recentSubjects: string[]): string {
  const subject = subjectFor(`release ${version}`, isConventional(recentSubjects) ? "chore" : undefined);
  return message(subject, `${RELEASE_TRAILER}: ${version}\n`);
}

export function undoMessage(id: string, subject: string): string {
  return message(`Revert "${subject}"`, `${UNDO_TRAILER}: ${id}\n`);
}

/** For a commit-msg hook that refuses the message of a merge, a release or an undoing. */
export function rewordings(refused: string): string[] {
  const [subject = "", ...rest] = refused.split("\n");
  const title = subject.replace(CONVENTIONAL, "");
  return ["chore", "fix", "feat"].map((type) => [subjectFor(title, type, SHORT_SUBJECT), ...rest].join("\n"));
}

/** The reviewer's words for it, since only the reviewer has seen the whole change. */
export function titleOfChange({ id, chain, progress }: Facts): string {
  const reviewers = taskProgress(progress, INTEGRATION).verdicts.findLast(({ verdict }) => verdict.subject)
    ?.verdict.subject;
  const request = titleOf(progress.opened.description);
  const isApt = request.length <= LINE_LENGTH && !CHATTY.test(request);
  const interviewers = titleOf(chain.discovery?.title ?? "").replace(/^(?:discovery|feature)\b\W*/i, "");
  return titleOf(reviewers ?? "") || (isApt ? request : interviewers) || request || id;
}

/** A request's first line of words, less any heading mark. */
export function titleOf(description: string): string {
  return oneLine(/^.*[\p{L}\p{N}].*$/mu.exec(description)?.[0].replace(/^[\s#]+/, "") ?? "", 200);
}

function isConventional(subjects: string[]): boolean {
  return subjects.filter((subject) => CONVENTIONAL.test(subject)).length * 2 > subjects.length;
}

function subjectFor(title: string, type: string | undefined, limit = LINE_LENGTH): string {
  const subject = CONVENTIONAL.test(title)
    ? title
    : type
    ? `${type}: ${title.replace(/^\p{Lu}(?!\p{Lu})/u, (letter) => letter.toLowerCase())}`
    : title.replace(/^\p{Ll}+(?= )/u, (word) => word.charAt(0).toUpperCase() + word.slice(1));
  const whole = subject.length <= limit ? subject : subject.slice(0, limit + 1).replace(/[\s,;:]+\S*$/, "");
  return oneLine(whole.replace(/\.$/, ""), limit);
}

function listed(criteria: Criterion[]): string {
  return criteria.map(({ id, text }) => wrap(`- ${id}: ${oneLine(text, 400)}`)).join("\n");
}

function message(...paragraphs: string[]): string {
  return printable(paragraphs.filter(Boolean).join("\n\n"));
}

/** commitlint refuses a line of over 100 characters, even if it is one word. */
function wrap(text: string): string {
  return text.replace(new RegExp(`(?=.{${LINE_LENGTH + 1}})(.{1,${LINE_LENGTH - 2}}) `, "g"), "$1\n  ")
    .replace(/(\S{96})(?=\S)/gu, "$1\n  ");
}
