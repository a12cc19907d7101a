// A feature's change so far. Git is asked in the background, and a frame shows the last answer.
import { messageOf } from "../../core/error.ts";
import type { Card } from "../../engine/harness/board.ts";

let latest: { id: string; key: string; patch: string | undefined } | undefined;

/** Undefined until the first answer has come, of which `onReady` tells. */
export function patchOf(card: Card, onReady: () => void): string | undefined {
  const { id, facts: { progress: { accepted, tasks, closed } } } = card;
  const key = [id, accepted, closed?.type, ...tasks.values().map(({ work }) => work?.tree)].join();
  if (latest?.key !== key) {
    const request = latest = { id, key, patch: latest?.id === id ? latest.patch : undefined };
    card.feature.patchSoFar().catch(messageOf).then((patch) => {
      request.patch = patch;
      onReady();
    });
  }
  return latest.patch;
}
