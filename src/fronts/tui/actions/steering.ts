// Saying "not like that" to a feature, and overruling a finding against it.
import { openFindings } from "../../../core/asks/breaker.ts";
import { describeFinding } from "../../../core/verdict.ts";
import type { Card } from "../../../engine/harness/board.ts";
import { describeRevision } from "../../shared/status_text.ts";
import { Choice } from "../choice.ts";
import type { Ui } from "../ui.ts";
import { confirm, decide, prompt, queued } from "./dialogs.ts";

export function reviseFeature(ui: Ui, { id, status }: Card): void {
  const effect = status.landed
    ? "It has landed, so a new feature follows it up."
    : status.commit
    ? "It is reopened with your words as a further criterion, and checked again."
    : "A running developer starts again on its work so far, with your words.";
  prompt(ui, `Revise ${id}`, `What should change? ${effect}`, async (note) => {
    const revision = await (await ui.harness.take(id, { orLanded: true })).revise(note);
    await queued(ui, revision.feature, describeRevision(id, revision));
  });
}

export function dismissFinding(ui: Ui, { id, facts }: Card): void {
  const open = openFindings(facts.progress);
  const [first, ...others] = open.map(({ name }) => name);
  if (first === undefined) return;
  const meanings = Object.fromEntries(open.map(({ name, finding }) => [name, describeFinding(finding)]));
  const choice = new Choice("Finding", [first, ...others], meanings);
  confirm(
    ui,
    `Dismiss a finding against ${id}?`,
    "It does not block again, and the record says that you overruled it.",
    () => decide(ui, id, `Dismissed ${choice.value}`, (feature) => feature.dismiss([choice.value])),
    [choice],
  );
}
