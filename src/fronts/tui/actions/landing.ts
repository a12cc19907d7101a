// Landing committed features, taking one back, and freeing what closed ones hold.
import { plural } from "../../../core/text.ts";
import type { Card } from "../../../engine/harness/board.ts";
import { describeLanding, describeRelease, describeUndoing } from "../../../views/text/landing.ts";
import { describePruning } from "../../shared/status_text.ts";
import { Choice } from "../choice.ts";
import type { Ui } from "../ui.ts";
import { confirm } from "./dialogs.ts";

export function awaitsLanding({ status, feature, facts }: Card): boolean {
  return !!status.commit && feature.exists && !status.landed && !status.pull_request &&
    !facts.progress.undone;
}

export async function landFeature(ui: Ui, { id, facts }: Card): Promise<void> {
  askToLand(ui, `Land ${id} on ${await ui.harness.destinationOf(facts)}?`, [id]);
}

export function landAll(ui: Ui, cards: Card[]): void {
  const ids = cards.map(({ id }) => id).reverse();
  askToLand(ui, `Land ${plural(ids.length, "feature")}: ${ids.join(", ")}?`, ids);
}

function askToLand(ui: Ui, title: string, ids: string[]): void {
  const style = new Choice("Style", ["merge", "squash", "rebase"], {});
  const bump = new Choice("Bump", ["no", "yes"], { yes: "Then one new version, and its changelog." });
  const repair = new Choice("Repair", ["yes", "no"], {
    yes: "If it conflicts or fails there, an agent is paid to mend it.",
    no: "If it conflicts or fails there, it is left.",
  });
  const land = (): Promise<void> =>
    ui.whileOpen(async (signal) => {
      const { landings, releases } = await ui.harness.land(ids, {
        style: style.value,
        bump: bump.value === "yes",
        repair: repair.value === "yes",
        signal,
        onProgress: (message) => ui.say(message, "faint"),
      });
      const left = landings.filter(({ how }) => how === "left");
      const landed = landings.filter(({ how }) => how !== "left");
      const done = landed.length > 1
        ? [`Landed ${plural(landed.length, "feature")}`]
        : landed.map(describeLanding);
      ui.say([...releases.map(describeRelease), ...done].join(". "));
      const text = left.map(describeLanding).join("\n");
      if (text) ui.dialog = { kind: "notice", title: `${plural(left.length, "feature")} did not land`, text };
    });
  confirm(ui, title, "The branch moves only if the checks pass on the result. Nothing is pushed.", land, [
    style,
    bump,
    repair,
  ]);
}

export function undoLanding(ui: Ui, { id, status }: Card): void {
  const text = "A new commit takes its change out, if the checks pass without it. What landed later stays.";
  confirm(ui, `Take ${id} back from ${status.landed}?`, text, () =>
    ui.whileOpen(async (signal) => {
      const onProgress = (message: string): void => ui.say(message, "faint");
      ui.say(describeUndoing(id, await ui.harness.undoLanding(id, { signal, onProgress })));
    }));
}

export function prune(ui: Ui): void {
  const text = "Their uncommitted leftovers are deleted. Their journals, documents and branches stay.";
  confirm(
    ui,
    "Prune all closed features?",
    text,
    async () => ui.say(describePruning(await ui.harness.prune())),
  );
}
