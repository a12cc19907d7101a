// The UI's first frame, idle cost and memory, in tmux. Needs Linux, python3 and a current `deno task build`.
import { cpSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { createSample } from "../../src/fronts/cli/demo_sample.ts";
import { Feature, featuresDir, openFeature } from "../../src/engine/feature/feature.ts";
import { openProject } from "../../src/engine/feature/project.ts";
import { readQueue, syncQueue } from "../../src/engine/feature/queue.ts";
import { remove, writeAtomic } from "../../src/exec/system/files.ts";
import { run } from "../corpus.ts";
import { Terminal } from "../terminal/tmux.ts";
import { type Figure, figure, reportFigures } from "./support/figures.ts";
import { emptyDeno, median } from "./support/measure.ts";
import { PROGRAM } from "../tools.ts";

const FEATURES = 200;
const ROUNDS = 9;
const IDLE_SECONDS = 15;
const LINES = 50_000;
const CLOCK_TICKS = 100;

// Polling tmux would cost more than it measures, so the start is timed on a bare pseudo-terminal.
const TIME_TO_TEXT = `
import fcntl, os, pty, struct, sys, termios, time
start = time.perf_counter()
pid, terminal = pty.fork()
if pid == 0: os.execv(sys.argv[2], sys.argv[2:])
fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("HHHH", 48, 160, 0, 0))
seen = b""
if sys.argv[1]:
    while sys.argv[1].encode() not in seen: seen += os.read(terminal, 65536)
else: os.waitpid(pid, 0)
print(1000 * (time.perf_counter() - start))
if sys.argv[1]: os.kill(pid, 9); os.waitpid(pid, 0)`;

async function benchTui(): Promise<Figure[]> {
  const root = await createSample();
  try {
    await run([PROGRAM, "loop"], root);
    const parked = await multiply(root);
    return [await firstFrame(root), ...await whileOpen(root, parked)];
  } finally {
    remove(root);
  }
}

/** Copies the demo's two features until there are enough, a tenth of them parked. Returns the first parked one. */
async function multiply(root: string): Promise<Feature> {
  const project = await openProject(root);
  const [done, parked] = (await readQueue(project)).features;
  for (let count = 2; done && parked && count < FEATURES; count++) {
    const model = count % 10 === 0 ? parked : done;
    const id = `${model.id}-${count}`;
    cpSync(join(featuresDir(project), model.id), join(featuresDir(project), id), { recursive: true });
    await syncQueue(await openFeature(project, id));
  }
  return await openFeature(project, "sales-tax");
}

async function firstFrame(root: string): Promise<Figure> {
  const time = async (text: string, command: string[]): Promise<number> =>
    Number(await run(["env", "TERM=xterm-256color", "python3", "-c", TIME_TO_TEXT, text, ...command], root));
  const samples = [];
  for (let round = 0; round < ROUNDS; round++) {
    // The footer is drawn last, and names this key only once the selected feature has been read.
    samples.push({ empty: await time("", emptyDeno().command), ui: await time(" answer", [PROGRAM]) });
  }
  const name = `First frame with ${FEATURES} features, against an empty Deno program`;
  return figure(name, median(samples, "ui"), median(samples, "empty"), "≤", 25);
}

async function whileOpen(root: string, feature: Feature): Promise<Figure[]> {
  const place = { root, scratch: join(root, ".git"), env: Deno.env.toObject() };
  await using terminal = await Terminal.open(place, { width: 160, height: 48 });
  await terminal.enter(`sh -c 'echo $$ >.git/pid; exec "$0"' "${PROGRAM}"`);
  await terminal.waitFor(`1 of ${FEATURES}`, /╯\n\s*\n/);
  const proc = `/proc/${Deno.readTextFileSync(join(root, ".git/pid")).trim()}`;
  const cpuMs = (): number =>
    Deno.readTextFileSync(`${proc}/stat`).split(") ")[1]?.split(" ").slice(11, 13)
      .reduce((sum, ticks) => sum + Number(ticks) * 1000 / CLOCK_TICKS, 0) ?? NaN;
  const megabytes = (): number =>
    Number(/VmRSS:\s*(\d+)/.exec(Deno.readTextFileSync(`${proc}/status`))?.[1]) / 1024;

  const before = cpuMs();
  await sleep(IDLE_SECONDS * 1000);
  const used = cpuMs() - before;
  const share = used / (IDLE_SECONDS * 10);
  const idle: Figure = {
    name: "Share of a core when idle",
    result: `${share.toFixed(1)}%`,
    target: { text: "< 2%", met: share < 2 },
    detail: `${used} ms of CPU in ${IDLE_SECONDS} s`,
  };

  // The lease makes the feature a running one, whose output the UI follows.
  await using _lease = await feature.lease();
  const log = feature.liveLog("bench");
  writeAtomic(log, "");
  await feature.record({ type: "resumed", by: "bench", answered: false });
  await terminal.press("Tab", "Tab");
  const sizes: number[] = [];
  for (let line = 0; line < 2 * LINES;) {
    const lines = Array.from({ length: 500 }, () => `test ${++line} passed, ${crypto.randomUUID()}\n`);
    Deno.writeTextFileSync(log, lines.join(""), { append: true });
    await terminal.waitFor(`test ${line} passed`);
    sizes.push(megabytes());
  }
  // Each size follows 500 lines.
  const peak = (from: number, to: number): number => Math.max(...sizes.slice(from / 500, to / 500));
  return [
    idle,
    figure(
      "Peak memory, streamed lines 40,001 to 50,000 over the first 10,000",
      peak(40_000, LINES),
      peak(0, 10_000),
      "≤",
      1.2,
      "MB",
    ),
    figure(
      "Peak memory, a second 50,000 lines over the first",
      peak(LINES, 2 * LINES),
      peak(0, LINES),
      undefined,
      0,
      "MB",
    ),
  ];
}

if (import.meta.main) reportFigures(await benchTui());
