// Adding, ordering and abandoning features, and running the loop.
import { chainFolder } from "../../../core/chain.ts";
import { takeFeature } from "../../../engine/catalog.ts";
import { abandon } from "../../../engine/decisions/decisions.ts";
import { moveInQueue, pauseQueue } from "../../../engine/feature/queue.ts";
import { startFeature } from "../../../engine/start.ts";
import type { Card } from "../board.ts";
import { TrackChoice } from "../track_choice.ts";
import type { Ui } from "../ui.ts";
import { confirm, prompt, queuedNew } from "./dialogs.ts";

export function addFeature(ui: Ui): void {
  const text = "Describe the feature. An agent works out the rest, and asks only if it must.";
  const tracks = new TrackChoice(["standard", "strict", "quick"]);
  prompt(ui, "Queue a request", text, async (request) => {
    const { id } = await startFeature(ui.board.project, request, { track: tracks.track });
    await queuedNew(ui, id);
  }, tracks);
}

export async function moveFeature(ui: Ui, { id }: Card, step: 1 | -1): Promise<void> {
  const position = ui.board.ids.indexOf(id) + 1 + step;
  await moveInQueue(ui.board.project, id, Math.max(1, position));
  await ui.refresh();
}

export function abandonFeature(ui: Ui, { id }: Card): void {
  const text = `It is closed for good, and its agents are stopped. Its documents and any work stay in ` +
    chainFolder(id);
  confirm(ui, `Abandon ${id}?`, text, async () => {
    await abandon(await takeFeature(ui.board.project, id));
    ui.say(`Abandoned ${id}`);
  });
}

export async function startLoop(ui: Ui): Promise<void> {
  if (ui.board.paused) await pauseQueue(ui.board.project, false);
  ui.loop.start();
  const pending = ui.board.cards.some(({ status }) => status.status === "pending");
  ui.say(pending ? "Started the loop. It goes on if you quit" : "The loop will run as soon as there is work");
}

export function stopLoop(ui: Ui): void {
  const text = "Running agents and checks are ended. Finished steps are kept, and the next start goes on " +
    "from there. To let them finish first, pause instead.";
  confirm(ui, "Stop the loop?", text, async () => {
    await ui.loop.stop();
    ui.say("Told the loop to stop");
  });
}

export async function togglePause(ui: Ui): Promise<void> {
  const paused = !ui.board.paused;
  await pauseQueue(ui.board.project, paused);
  await ui.refresh();
  if (!paused) ui.loop.nudge();
  ui.say(paused ? "Paused. Running steps finish, and no other starts" : "The queue is no longer paused");
}
