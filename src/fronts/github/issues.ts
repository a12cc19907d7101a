// Queues each issue that someone with write access has labelled, with the text that they saw.
import { issueText } from "../../core/documents/visible_text.ts";
import { type Context, isOver, type Thread } from "./context.ts";
import { type Issue, LABEL } from "./repository.ts";

const REWORDED = "The request has been edited, and now reads:\n\n";

export function labellingOf({ timelineItems }: Issue): Issue["timelineItems"][number] | undefined {
  return timelineItems.findLast(({ label }) => label?.name.toLowerCase() === LABEL);
}

/** `thread` is the latest feature that came from this issue. */
export async function takeIssue(context: Context, issue: Issue, thread: Thread | undefined): Promise<void> {
  const { harness, github, memory, signal } = context;
  const { number, timelineItems: events, lastEditedAt } = issue;
  const labelled = labellingOf(issue);
  if (!labelled) return;
  const [key, by] = [`label ${labelled.id}`, labelled.actor];
  const wasRenamed = events.slice(events.indexOf(labelled)).some(({ label }) => !label);
  // Times are in whole seconds, so a tie may be an edit too.
  const wasEdited = wasRenamed || (lastEditedAt ?? "") >= labelled.createdAt;
  if (memory.has(wasEdited ? `edit after ${key}` : key) || memory.has(`stranger's ${key}`)) return;
  if (!by || !await github.canWrite(by)) return await memory.ignore(`stranger's ${key}`);
  if (wasEdited) {
    const note = "The issue was edited after it was labelled. For the new text to count, " +
      `remove the label ${LABEL} and add it again`;
    return await memory.note(`edit after ${key}`, number, note);
  }

  const request = issueText(issue);
  const feature = thread && !isOver(thread.feature.facts()) ? thread.feature : undefined;
  await memory.once({
    key,
    number,
    title: `Label by ${by}`,
    by,
    feature,
    async carryOut() {
      if (!feature) {
        const base = await harness.fetchBase(await github.defaultBranch(), signal);
        // Whoever wrote it saw the files on GitHub, and none that this checkout has edited.
        return await harness.add(request, { issue: number, base, by, isReadable: true });
      }
      const revisions = feature.entries().flatMap((entry) =>
        entry.type === "revised" && entry.text.startsWith(REWORDED) ? [entry.text.slice(REWORDED.length)] : []
      );
      if (request === (revisions.at(-1) ?? feature.facts().progress.opened.description)) return;
      await feature.takeInPushes(signal);
      await feature.revise(REWORDED + request, { by });
    },
  });
}
