// A feature's change and its record. Git is asked in the background, and a frame shows the last answer.
import { messageOf } from "../../core/error.ts";
import type { Card } from "../../engine/harness/board.ts";
import { describeVerification } from "../shared/verify_text.ts";
import type { Ui } from "./ui.ts";

/** Undefined until the first answer has come. */
type SlowText = (card: Card, ui: Ui) => string | undefined;

export const patchOf: SlowText = slowly(({ feature }) => feature.patchSoFar());

export const recordOf: SlowText = slowly(async ({ status: { commit } }, { harness }) =>
  commit ? describeVerification(await harness.verify(commit), commit.slice(0, 12)) : ""
);

function slowly(read: (card: Card, ui: Ui) => Promise<string>): SlowText {
  let latest: { id: string; key: string; text: string | undefined } | undefined;
  return (card, ui) => {
    const { id, facts: { progress: { accepted, tasks, closed } } } = card;
    const key = [id, accepted, closed?.at, ...tasks.values().map(({ work }) => work?.tree)].join();
    if (latest?.key !== key) {
      const request = latest = { id, key, text: latest?.id === id ? latest.text : undefined };
      read(card, ui).catch(messageOf).then((text) => {
        request.text = text;
        ui.onChange();
      });
    }
    return latest.text;
  };
}
