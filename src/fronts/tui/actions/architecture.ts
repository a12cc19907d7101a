// A person's part in a strict feature's architecture.
import type { Review, Ui } from "../ui.ts";
import { sign } from "./approval.ts";
import { confirm, decide, prompt } from "./dialogs.ts";

export function signArchitecture(ui: Ui, review: Review): void {
  const { id, shown } = review;
  confirm(
    ui,
    `Sign off the architecture of ${id}?`,
    "The planner then follows the recommendation.",
    () => sign(ui, review, `Signed off the architecture of ${id}`, (feature) => feature.approve({ shown })),
  );
}

export function reviseArchitecture(ui: Ui, { id }: Review): void {
  prompt(
    ui,
    `Send back the architecture of ${id}`,
    "What should the architect answer or change? Any plan is revised to follow.",
    (text) => decide(ui, id, "Sent it back to the architect", (feature) => feature.rejectArchitecture(text)),
  );
}

export function remarkOnArchitecture(ui: Ui, { id }: Review): void {
  const text = "What have you decided? Later agents are told, and nothing is redrafted.";
  prompt(ui, "Add to the discussion", text, async (remark) => {
    await (await ui.harness.take(id)).discussArchitecture(remark);
    await ui.board.read(id);
    ui.say("Recorded your remark");
  });
}
