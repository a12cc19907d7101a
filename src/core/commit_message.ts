import { chainFolder } from "./chain.ts";
import type { Facts } from "./facts.ts";
import { oneLine, printable } from "./text.ts";

export const FEATURE_TRAILER = "Harness-Feature";
export const CHANGESET_TRAILER = "Harness-Changeset";

const CONVENTIONAL = /^[a-z]+(\(.+\))?!?: /;
const LINE_LENGTH = 72;

/** The subject follows the style of `recentSubjects`, since a commit-msg hook may insist on it. */
export function commitMessage(
  { id, chain, progress }: Facts,
  changeset: string,
  recentSubjects: string[],
): string {
  const title = titleOf(progress.opened.description).replace(/\.$/, "") || id;
  const conventional =
    recentSubjects.filter((subject) => CONVENTIONAL.test(subject)).length * 2 > recentSubjects.length;
  const subject = CONVENTIONAL.test(title)
    ? title
    : conventional
    ? `feat: ${title.replace(/^\p{Lu}(?!\p{Lu})/u, (letter) => letter.toLowerCase())}`
    : title.replace(/^\p{Ll}+(?= )/u, (word) => word.charAt(0).toUpperCase() + word.slice(1));
  const criteria = (chain.discovery?.criteria ?? []).map(({ id, text }) =>
    wrap(`- ${id}: ${oneLine(text, 400)}`)
  );
  return printable(
    [
      oneLine(subject, LINE_LENGTH),
      criteria.join("\n"),
      wrap(`The plan, reviews and journal are in ${chainFolder(id)}`),
      `${FEATURE_TRAILER}: ${id}\n${CHANGESET_TRAILER}: ${changeset}\n`,
    ].filter(Boolean).join("\n\n"),
  );
}

/** A request's first line of words, less any heading mark. */
export function titleOf(description: string): string {
  return oneLine(/^.*[\p{L}\p{N}].*$/mu.exec(description)?.[0].replace(/^[\s#]+/, "") ?? "", 200);
}

function wrap(text: string): string {
  return text.replace(new RegExp(`(?=.{${LINE_LENGTH + 1}})(.{1,${LINE_LENGTH - 2}}) `, "g"), "$1\n  ");
}
