// What every action has in common: asking first, and saying what came of it.
import { checksOf } from "../../../core/facts.ts";
import type { FeatureHandle } from "../../../engine/harness/feature_handle.ts";
import { TextField } from "../text_field.ts";
import type { Choice } from "../choice.ts";
import type { Ui } from "../ui.ts";

export function confirm(
  ui: Ui,
  title: string,
  text: string,
  accept: () => unknown,
  choices?: Choice[],
): void {
  ui.dialog = { kind: "confirm", title, text, choices, accept };
}

export function prompt(
  ui: Ui,
  title: string,
  text: string,
  accept: (text: string) => unknown,
  choices?: Choice[],
): void {
  ui.dialog = { kind: "prompt", title, text, field: new TextField(), choices, accept };
}

/** The dialog closes at once, so that it cannot be accepted twice. A prompt comes back if its text is refused. */
export async function acceptDialog(ui: Ui): Promise<void> {
  const { dialog } = ui;
  ui.dialog = undefined;
  if (dialog?.kind === "confirm") await dialog.accept();
  if (dialog?.kind !== "prompt") return;
  try {
    await dialog.accept(dialog.field.text);
  } catch (error) {
    ui.dialog = dialog;
    throw error;
  }
}

/** Carries out a decision that gives the loop something to do. */
export async function decide(
  ui: Ui,
  id: string,
  done: string,
  act: (feature: FeatureHandle) => unknown,
): Promise<void> {
  await act(await ui.harness.take(id));
  await queued(ui, id, done);
}

/** Without a check it would park only after its planning was paid for. */
export async function queuedNew(ui: Ui, id: string): Promise<void> {
  await queued(ui, id, `Queued ${id}`);
  if (checksOf((await ui.harness.take(id)).facts()).length > 0) return;
  ui.say('Queued, but no check was found. Add "checks" to harness.config.json', "asks");
}

export async function queued(ui: Ui, id: string, done: string): Promise<void> {
  await ui.board.read(id);
  await ui.refresh();
  const stays = ui.main === "report" || ui.main === "inbox" && ui.waiting.length > 0;
  ui.show(stays ? ui.main : "monitor");
  ui.select(id);
  if (ui.board.card(id)?.activeIn) ui.say(`${done}. Tell its session to go on`);
  else ui.say(ui.loop.isRunning ? done : `${done}. Press s to start the loop`);
}
