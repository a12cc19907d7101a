// Adding, ordering and abandoning features, and running the loop.
import { formatCost } from "../../../core/budget.ts";
import { chainFolder } from "../../../core/chain.ts";
import type { Card } from "../../../engine/harness/board.ts";
import { dollars } from "../../shared/options.ts";
import { Choice, trackChoice } from "../choice.ts";
import type { Ui } from "../ui.ts";
import { confirm, prompt, queuedNew } from "./dialogs.ts";

const USUAL_DAILY_LIMIT = 20;

export function addFeature(ui: Ui): void {
  const text = "Describe the feature. An agent works out the rest, and asks only if it must.";
  const tracks = trackChoice(["standard", "strict", "quick"]);
  prompt(ui, "Queue a request", text, async (request) => {
    const { id } = await ui.harness.add(request, { track: tracks.value });
    await queuedNew(ui, id);
  }, [tracks]);
}

export async function moveFeature(ui: Ui, { id }: Card, step: 1 | -1): Promise<void> {
  const position = ui.board.ids.indexOf(id) + 1 + step;
  await ui.harness.moveInQueue(id, Math.max(1, position));
  await ui.refresh();
}

export function abandonFeature(ui: Ui, { id }: Card): void {
  const text = `It is closed for good, and its agents are stopped. Its documents and any work stay in ` +
    chainFolder(id);
  confirm(ui, `Abandon ${id}?`, text, async () => {
    await (await ui.harness.take(id)).abandon();
    ui.say(`Abandoned ${id}`);
  });
}

export function startLoop(ui: Ui): void {
  const text =
    `How many dollars may it spend in any 24 hours? Enter alone says ${formatCost(USUAL_DAILY_LIMIT)}. ` +
    'For a model that has no price, type "none".';
  const land = new Choice("Land", ["no", "yes"], {
    no: "Committed features wait for you.",
    yes: "Each feature lands once it is committed, unless a grade is below what its plan promised.",
  });
  prompt(ui, "Start the loop", text, async (typed) => {
    const answer = typed.trim().toLowerCase();
    const limit = answer === "none" ? undefined : answer ? dollars(answer) : USUAL_DAILY_LIMIT;
    if (ui.board.paused) await ui.harness.pauseQueue(false);
    ui.loop.start({ dailyLimit: limit, land: land.value === "yes" });
    ui.say(`Started the loop${limit ? `, with ${formatCost(limit)} a day` : ""}. It stays up if you quit`);
  }, [land]);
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
  await ui.harness.pauseQueue(paused);
  await ui.refresh();
  ui.say(paused ? "Paused. Running steps finish, and no other starts" : "The queue is no longer paused");
}
