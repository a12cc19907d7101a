// Opening, leaving and finishing an interview.
import type { Interview } from "../../../engine/interview/interview.ts";
import { Conversation } from "../conversation.ts";
import { editFile } from "../editor.ts";
import type { Ui } from "../ui.ts";
import { prompt, queuedNew } from "./dialogs.ts";

export function askForIdea(ui: Ui): void {
  const text = "What do you want to build? A sentence will do: the interview draws out the rest.";
  prompt(ui, "New feature", text, (idea) => beginInterview(ui, idea));
}

export async function beginInterview(ui: Ui, idea: string): Promise<void> {
  open(ui, await ui.harness.beginInterview(idea));
}

export async function resumeInterview(ui: Ui, id: string): Promise<void> {
  open(ui, await (await ui.harness.take(id)).resumeInterview());
}

export async function leaveInterview(ui: Ui, conversation: Conversation): Promise<void> {
  await conversation.leave();
  ui.show("monitor");
  ui.say("The interview is saved. Press Enter to go on with it");
}

/** Enter does the one thing that the conversation is waiting for. */
export async function proceed(ui: Ui, conversation: Conversation): Promise<void> {
  const { interview, isAtEnd, field, failure, turn } = conversation;
  if (failure && !turn) return conversation.advance();
  if (!isAtEnd || field.text.trim()) return await conversation.submit();
  const { id } = interview;
  return interview.finish(conversation.tracks.value).then(() => queuedNew(ui, id));
}

export async function useQuestionnaire(conversation: Conversation): Promise<void> {
  await conversation.interview.useQuestionnaire();
  conversation.advance();
}

export async function editDiscovery(ui: Ui, { interview, index, field }: Conversation): Promise<void> {
  await interview.keepUnsent(index, field.text);
  await editFile(ui.terminal, interview.documentPath);
  field.replace(interview.textFor(index));
}

function open(ui: Ui, interview: Interview): void {
  ui.show("monitor", { name: "interview", conversation: new Conversation(interview, () => ui.onChange()) });
  ui.select(interview.id);
}
