// Looking at a feature's change, and accepting or refusing it.
import { plural } from "../../../core/text.ts";
import { awaitingAcknowledgement } from "../../../core/version.ts";
import type { Card } from "../../../engine/harness/board.ts";
import type { Ui } from "../ui.ts";
import { verdictDue } from "../waiting.ts";
import { confirm, decide, prompt } from "./dialogs.ts";

export function openChange(ui: Ui, { id, facts }: Card): void {
  ui.show(ui.main, { name: "change", id, shown: facts.progress.accepted });
}

export function acceptChange(ui: Ui, card: Card): void {
  const { id, facts, status } = card;
  // Held now, so that a change which comes while the dialog is open is not accepted unread.
  const changeset = ui.inspection?.shown ?? facts.progress.accepted;
  const changes = awaitingAcknowledgement(facts);
  const subject = verdictDue(facts) ?? "confirmation";
  const [title, text, done] = subject === "dependencies"
    ? [
      `Accept ${plural(changes.length, "major dependency change")}?`,
      changes.join("\n"),
      `Accepted for ${id}`,
    ]
    : [`Confirm ${id}?`, `Exactly this change is then committed to ${status.branch}.`, `Confirmed ${id}`];
  confirm(ui, title, text, async () => {
    try {
      await decide(ui, id, done, (feature) => feature.approve({ changeset, subject }));
    } catch (error) {
      await ui.board.read(id);
      openChange(ui, ui.board.card(id) ?? card);
      throw error;
    }
  });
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
        (feature) => feature.reject(refusal),
      ),
  );
}
