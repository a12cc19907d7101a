// Takes docs/tui.svg from the built program in tmux. Given a folder, it puts every screen there too, at two sizes.
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { writeAtomic } from "../src/exec/system/files.ts";
import { writeExecutable } from "./build/portable.ts";
import { screenToSvg } from "./capture/svg.ts";
import { ROOT } from "./project.ts";
import { createSandbox } from "./terminal/sandbox.ts";
import { Terminal } from "./terminal/tmux.ts";

const [gallery] = Deno.args;
const README_SIZE = { width: 132, height: 34 };

await using sandbox = await createSandbox("shop", {
  "src/orders/index.js": "export {};\n",
  "harness.config.json": JSON.stringify({ checks: { test: "npm test" }, loop: { parallel: 2 } }),
});
const agent = `"${Deno.execPath()}" run -A --no-config "${join(ROOT, "scripts/capture/agent.ts")}"`;
writeExecutable(join(sandbox.bin, "claude"), `#!/bin/sh\nexec ${agent}\n`);
writeExecutable(join(sandbox.bin, "npm"), "#!/bin/sh\necho '42 passing'\n");
await using terminal = await Terminal.open(sandbox, README_SIZE);

async function picture(width: number, height: number, theme?: "light"): Promise<string> {
  await terminal.resize(width, height);
  await terminal.waitFor(new RegExp(`^.{${width - 1}}[╮╯]$`, "m"));
  await sleep(600);
  return screenToSvg(await terminal.screen({ styled: true }), width, theme);
}

/** Presses the keys, waits for the text, and adds the screen to the gallery. */
async function scene(name: string, keys: string[], ...wanted: (string | RegExp)[]): Promise<void> {
  await terminal.press(...keys);
  await terminal.waitFor(...wanted);
  if (!gallery) return;
  writeAtomic(join(gallery, `${name}-80x24.svg`), await picture(80, 24, "light"));
  writeAtomic(join(gallery, `${name}-160x48.svg`), await picture(160, 48));
}

await terminal.enter("agent-harness");
await scene("welcome", [], "No features yet");
await terminal.press("q");
await terminal.waitFor(/ready>\s*$/);
const earlier = {
  "search-by-sku": "Search products by SKU",
  "csv-export": "Export orders as CSV",
  "gift-cards": "Sell gift cards",
};
const adds = Object.entries(earlier).map(([id, text]) =>
  `agent-harness queue add "${text}" --id ${id} --auto-approve`
);
await terminal.enter([...adds, "agent-harness loop", "agent-harness interview 'Cancel an order'"].join("; "));
await scene("interview", [], "Question 1");
await scene("interview-typing", ["Enter", "Tab"], "Question 2");
await scene("interview-end", ["Enter"], "That is all");
await scene("queued", ["Enter"], "Queued cancel-an-order");
await scene("parked", ["s", "Enter"], "review the plan");
await scene("approval", ["Enter"], "Tasks, in order");
await scene("approval-confirm", ["a"], "Approve the plan of cancel-an-order?");
await scene("monitor", ["y"], /refund .*npm test/, /button .*Edit/);
await terminal.press("a");
await terminal.waitFor("Queue a request");
await terminal.enter("Email a receipt");
await terminal.waitFor("Queued email-a-receipt");
await terminal.press("k");
await terminal.waitFor(/button .*Edit/, /Health +ok/);
writeAtomic(join(ROOT, "docs/tui.svg"), await picture(README_SIZE.width, README_SIZE.height));

if (gallery) {
  const [, tabs = ""] = /\[Overview\] +(.*?) ─/.exec(await terminal.screen()) ?? [];
  for (const tab of tabs.split(/ +/)) {
    await scene(tab.toLowerCase(), ["Tab"], `[${tab}]`);
  }
  await scene("metrics", ["3"], "Estimate against actual");
  await scene("metrics-all", ["Tab"], "Per passing task");
  await scene("report", ["4"], "Finished");
  await scene("inbox", ["2"], "Evidence");
  await scene("answer", ["Enter"], "Answer gift-cards");
  await terminal.press("Escape");
  await terminal.waitFor("Enter answer");
  await scene("help", ["?"], "Keys");
}
