// What the loop itself costs: time per task, memory under a flood of output, and the gain from --parallel.
import { type Figure, figure, reportFigures } from "./support/figures.ts";
import { type LoopCost, measureLoop, type Scenario } from "./support/loop_run.ts";
import { type Cost, emptyDeno, median, medians } from "./support/measure.ts";

const ROUNDS = 5;
const GIGABYTE = 2 ** 30;
const MAX_MEGABYTES = 300;

async function timePerTask(): Promise<Figure[]> {
  const few: LoopCost[] = [];
  const many: LoopCost[] = [];
  const starts: Cost[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    few.push(await measureLoop({ tasks: 5 }));
    starts.push((await medians(9, { deno: emptyDeno() })).deno);
    many.push(await measureLoop({ tasks: 50 }));
  }
  const [at5, at50, deno] = [median(few, "ms") / 5, median(many, "ms") / 50, median(starts, "ms")];
  const [stageAt5, stageAt50] = [median(few, "taskStageMs") / 5, median(many, "taskStageMs") / 50];
  return [
    figure("Time per task at 5 tasks, over an empty Deno program", at5, deno, "≤", 15),
    figure("Time per task at 50 tasks, over an empty Deno program", at50, deno, "≤", 15),
    figure("Time per task, 50 tasks over 5: whole run", at50, at5, "≤", 1),
    figure("Time per task, 50 tasks over 5: task stage alone", stageAt50, stageAt5, "≤", 1),
  ];
}

async function peakMemory(): Promise<Figure[]> {
  const flood = (line: string): string => `yes '${line}' | head -c ${GIGABYTE}; echo`;
  const text = "All work and no play. ".repeat(50);
  const event = { type: "assistant", message: { id: "m", usage: {}, content: [{ type: "text", text }] } };
  const oneLine = `head -c ${GIGABYTE} /dev/zero | tr '\\0' x; echo`;
  const floods: Record<string, Omit<Scenario, "tasks">> = {
    "an agent prints 1 GB of events": { asClaude: true, developer: flood(JSON.stringify(event)) },
    "an agent prints 1 GB in one line": { asClaude: true, developer: oneLine },
    "an agent prints 1 GB to stderr": { developer: `(${flood(text)}) >&2` },
    "a check prints 1 GB": { check: flood("ok 1 - a test passes") },
  };
  const figures: Figure[] = [];
  for (const [name, scenario] of Object.entries(floods)) {
    const { megabytes, ms } = await measureLoop({ tasks: 1, ...scenario });
    figures.push({
      name: `Peak memory while ${name}`,
      result: `${Math.round(megabytes)} MB`,
      target: { text: `< ${MAX_MEGABYTES} MB`, met: megabytes < MAX_MEGABYTES },
      detail: `in a run of ${(ms / 1000).toFixed(1)} s`,
    });
  }
  return figures;
}

async function parallelGain(): Promise<Figure[]> {
  const slow = { tasks: 8, developer: "sleep 5", reviewer: "sleep 5" };
  const one = await measureLoop({ ...slow, parallel: 1 });
  const four = await measureLoop({ ...slow, parallel: 4 });
  return [
    figure("Eight tasks, --parallel 1 over 4: whole run", one.ms, four.ms, "≥", 3.2),
    figure("Eight tasks, --parallel 1 over 4: task stage alone", one.taskStageMs, four.taskStageMs, "≥", 3.2),
  ];
}

reportFigures([...await timePerTask(), ...await peakMemory(), ...await parallelGain()]);
