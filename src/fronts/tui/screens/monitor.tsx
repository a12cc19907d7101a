// The queue, and all that can be seen of the selected feature. A new view of one is a row in TABS.
import type { ReactNode } from "react";
import type { Card } from "../../../engine/harness/board.ts";
import { burndownOf } from "../../../views/metrics.ts";
import { burndownChart } from "../../../views/text/burndown.ts";
import { accent, faint, type Line, stack, strong, styled, wrap } from "../../../views/text/lines.ts";
import { traceLines } from "../../../views/text/trace.ts";
import { responseTo } from "../actions/inbox.ts";
import { isAtWork } from "../at_work.ts";
import { inside, openTab, Pane } from "../pane.tsx";
import { patchOf } from "../slow_texts.ts";
import type { Ui } from "../ui.ts";
import { diffLines } from "../views/documents.ts";
import { activityLines, findingLines, outputLines, speakerOf } from "../views/evidence.ts";
import { endingLines, gauges, headline, taskLines } from "../views/overview.ts";
import { waitOf } from "../waiting.ts";
import { ListAndDetail, type ScreenProps } from "./layout.tsx";
import { linesOf, type Tab, TabPane, type Tabs } from "./tabs.tsx";

const OVERVIEW: Tab = {
  name: "Overview",
  lines: (card, { width }, ui) =>
    stack([...headline(card, width), ...gauges(card, width)], nextLines(card, width, ui), taskLines(card)),
};

const ACTIVITY: Tab = {
  name: "Activity",
  lines: (card, { width }) => activityLines(card, width),
  follows: true,
};

const OUTPUT: Tab = {
  name: "Output",
  lines: (card, { width, height }) => outputLines(card, width, height),
  note: speakerOf,
  empty: "What agents say and do, and what checks print, shows here while they run.",
  follows: true,
};

const BURNDOWN: Tab = {
  name: "Burndown",
  lines: ({ facts }, { width, height }) => burndownChart(burndownOf(facts), width, Math.min(height, 21)),
};

export const FINDINGS: Tab = {
  name: "Findings",
  lines: (card, { width }) => findingLines(card, width),
  empty: "No check or review has found anything.",
};

const TRACE: Tab = {
  name: "Trace",
  lines: (card, { width }) =>
    card.feature.exists || card.facts.progress.closed ? traceLines(card.trace(), width) : [],
  empty: "Nothing has run yet.",
};

export const DIFF: Tab = {
  name: "Diff",
  lines(card, { width }, ui) {
    const patch = patchOf(card, ui);
    return patch === undefined ? [[faint("Reading the change…")]] : patch ? diffLines(patch, width) : [];
  },
  empty: "Nothing is changed yet. A task's work shows here once its developer has finished.",
};

const TABS: Tabs = [OVERVIEW, ACTIVITY, OUTPUT, FINDINGS, TRACE, DIFF, BURNDOWN];

/** A pane that would be lower than this is left out. */
const LEAST_HEIGHT = 4;

export function Monitor(props: ScreenProps): ReactNode {
  const { ui } = props;
  const card = ui.selected;
  if (ui.listed.length === 0) return <Pane {...props} title="Welcome" lines={welcome(inside(props).width)} />;
  return (
    <ListAndDetail
      {...props}
      title="Features"
      detail={(size) => <Detail ui={ui} {...size} />}
      corner={card && ((size) => <TabPane ui={ui} card={card} tab={BURNDOWN} {...size} />)}
    />
  );
}

function Detail({ ui, width, height }: ScreenProps): ReactNode {
  const card = ui.selected;
  const error = ui.board.errors.get(ui.selectedId ?? "");
  if (error || !card) {
    const lines = wrap(error ? styled("bad", error) : faint("Reading…"), width - 4);
    return <Pane width={width} height={height} title={ui.selectedId ?? ""} lines={lines} />;
  }
  const { tab, title } = openTab(TABS, ui.tab, width);
  const lines = linesOf(tab, card, { width, height }, ui);
  // The overview takes what it needs, and the rest goes to what is happening.
  const spare = tab === OVERVIEW ? height - lines.length - 2 : 0;
  const rest = spare >= LEAST_HEIGHT ? spare : 0;
  const output = rest >= 4 * LEAST_HEIGHT && card.status.status === "running" ? Math.floor(rest / 3) : 0;
  return (
    <>
      <Pane
        {...{ width, title, lines }}
        height={height - rest}
        viewport={ui.viewport}
        follows={tab.follows}
        note={tab.note?.(card)}
      />
      {rest > 0 && <TabPane {...{ ui, card, width }} tab={ACTIVITY} height={rest - output} />}
      {output > 0 && <TabPane {...{ ui, card, width }} tab={OUTPUT} height={output} />}
    </>
  );
}

/** What the person can do about the feature now. */
function nextLines(card: Card, width: number, { loop, board }: Ui): Line[] {
  const { status, next } = card.status;
  const question = waitOf(card.facts)?.park;
  const response = responseTo(card);
  if (question && response) {
    return [
      ...wrap(question.question, width, [styled("asks", "◆ ")]).slice(0, 3),
      [faint("  Press "), accent("Enter"), faint(` to ${response.label}, or 2 for the evidence`)],
    ];
  }
  if (card.facts.progress.closed) return endingLines(card, width);
  if (card.status.worker) return wrap(faint(`It runs on ${card.status.worker.name}`), width);
  if (card.activeIn) return wrap(faint(`An agent's session runs it in place, in ${card.activeIn}`), width);
  if (status !== "pending" || isAtWork(card)) return [];
  if (!card.queued || card.status.question) return wrap(accent(next ?? ""), width, [faint("Next: ")]);
  if (board.paused) return [[faint("The queue is paused. Press "), accent("p"), faint(" to go on")]];
  if (loop.trouble) return wrap(styled("warn", loop.trouble), width);
  return loop.isRunning ? [] : [[faint("Queued. Press "), accent("s"), faint(" to start the loop")]];
}

function welcome(width: number): Line[] {
  const option = (key: string, text: string): Line[] => wrap(text, width, [accent(`  ${key}  `)]);
  return stack(
    [[], [strong("No features yet.")]],
    wrap("Describe a feature, approve its plan, and get a reviewed, tested commit on its own branch.", width),
    [
      ...option("n", "Start from an idea, and be interviewed about it"),
      ...option("a", "Queue a request as it is"),
      ...option("?", "See every key"),
    ],
    wrap(faint("To watch a whole run first, at no cost: agent-harness demo"), width),
  );
}
