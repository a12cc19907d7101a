// Stops a feature on a question, and says so.
import type { Ask } from "../core/asks/ask.ts";
import type { Feature } from "./feature/feature.ts";
import { syncQueue } from "./feature/queue.ts";
import { notify } from "./lifecycle.ts";

export async function park(feature: Feature, park: Ask): Promise<void> {
  let isNews = false;
  await feature.update(({ progress, chain }) => {
    isNews = !progress.parked && !progress.closed;
    return isNews ? [{ type: "parked", park, answers: chain.discovery?.answers.length ?? 0 }] : [];
  });
  await syncQueue(feature);
  if (isNews) await notify(feature, "parked");
}
