// Looking at a feature's change, and accepting, refusing or landing it.
import { plural } from "../../../core/text.ts";
import { awaitingAcknowledgement } from "../../../core/version.ts";
import { takeFeature } from "../../../engine/catalog.ts";
import { confirm as confirmChange } from "../../../engine/decisions/confirmation.ts";
import { answer } from "../../../engine/decisions/decisions.ts";
import { acknowledgeDependencies } from "../../../engine/decisions/dependencies.ts";
import { describeLanding, destinationOf, land } from "../../../engine/delivery/land.ts";
import type { Card } from "../board.ts";
import type { Ui } from "../ui.ts";
import { verdictDue } from "../waiting.ts";
import { confirm, decide, prompt } from "./dialogs.ts";

export function openChange(ui: Ui, { id, facts }: Card): void {
  ui.show(ui.main, { name: "change", id, shown: facts.progress.accepted });
}

export function acceptChange(ui: Ui, card: Card): void {
  if (verdictDue(card.facts) === "dependencies") return acceptDependencies(ui, card);
  const { id, status } = card;
  const shown = ui.inspection?.shown;
  confirm(ui, `Confirm ${id}?`, `Exactly this change is then committed to ${status.branch}.`, async () => {
    try {
      await decide(ui, id, `Confirmed ${id}`, (feature) => confirmChange(feature, { shown }));
    } catch (error) {
      await ui.board.read(id);
      openChange(ui, ui.board.card(id) ?? card);
      throw error;
    }
  });
}

function acceptDependencies(ui: Ui, { id, facts }: Card): void {
  const changes = awaitingAcknowledgement(facts);
  // Held now, so that a change which comes while the dialog is open is not accepted unread.
  const tree = facts.progress.accepted;
  confirm(
    ui,
    `Accept ${plural(changes.length, "major dependency change")}?`,
    changes.join("\n"),
    () => decide(ui, id, `Accepted for ${id}`, (feature) => acknowledgeDependencies(feature, tree)),
  );
}

export function refuseChange(ui: Ui, { id, facts }: Card): void {
  const isFinal = verdictDue(facts) === "confirmation";
  prompt(
    ui,
    isFinal ? `Refuse the change of ${id}` : `Refuse the dependency changes of ${id}`,
    "What has to change? A developer gets your feedback, and fresh retries.",
    (refusal) =>
      decide(
        ui,
        id,
        `Reopened ${id}`,
        async (feature) => isFinal ? await confirmChange(feature, { refusal }) : answer(feature, refusal),
      ),
  );
}

export async function landFeature(ui: Ui, { id, facts, status }: Card): Promise<void> {
  const { project } = ui.board;
  const onto = await destinationOf(project, facts);
  const text = `${status.branch} is merged aside and checked, and ${onto} moves only if the checks pass. ` +
    "Nothing is pushed.";
  confirm(ui, `Land ${id} on ${onto}?`, text, () =>
    ui.whileOpen(async (signal) => {
      const onProgress = (message: string): void => ui.say(message, "faint");
      ui.say(describeLanding(await land(await takeFeature(project, id), { onto, signal, onProgress })));
    }));
}
