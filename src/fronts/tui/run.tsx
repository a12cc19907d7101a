// Runs the full-screen UI until the person quits, and gives the terminal back as it was.
import process from "node:process";
import { setTimeout as sleep } from "node:timers/promises";
import type { Harness } from "../../engine/harness/harness.ts";
import { divertNotices } from "../../exec/system/output.ts";
import type { UiEnding, UiOpening } from "../shared/screens.ts";
import { askForIdea, beginInterview, resumeInterview } from "./actions/interview.ts";
import { App } from "./app.tsx";
import { mount } from "./mount.ts";
import { Ui } from "./ui.ts";
import { FRAME_MS } from "./views/marks.ts";

export interface UiOptions {
  /** Closes the UI. */
  signal: AbortSignal;
  /** Sets the scene before the first frame. If it throws, the terminal is never taken over. */
  open?(ui: Ui): unknown;
}

export async function showUi(harness: Harness, { signal, interview }: UiOpening): Promise<UiEnding> {
  const { loop, conversation } = await runUi(harness, {
    signal,
    open(ui) {
      if (interview?.resume !== undefined) return resumeInterview(ui, interview.resume);
      if (interview) return interview.idea ? beginInterview(ui, interview.idea) : askForIdea(ui);
    },
  });
  return { interview: conversation?.interview.id, isLooping: loop.isRunning };
}

/** Returns the UI as it was left. */
export async function runUi(harness: Harness, { signal, open }: UiOptions): Promise<Ui> {
  const quit = new AbortController();
  const closed = AbortSignal.any([signal, quit.signal]);
  using board = await harness.openBoard();
  const ui = new Ui(harness, board, {
    quit: () => quit.abort(),
    // OSC 9 is a desktop notice on the terminals that know it, and nothing on the others.
    alert: (message) => process.stdout.write(`\x1b]9;agent-harness: ${message}\x1b\\\x07`),
    lend: (use) => use(),
  });
  await open?.(ui);
  await ui.refresh();
  try {
    await using app = mount(<App ui={ui} />, { alternateScreen: true });
    using _notices = divertNotices((text) => ui.say(text, "warn"));
    app.waitUntilExit().then(() => quit.abort(), (error: unknown) => quit.abort({ error }));
    let due = false;
    // A burst of keys is one frame.
    ui.onChange = () => {
      if (due) return;
      due = true;
      setTimeout(() => {
        due = false;
        if (!closed.aborted) app.rerender(<App ui={ui} />);
      });
    };
    while (await sleep(ui.board.isLoading ? 1 : FRAME_MS, true, { signal: closed }).catch(() => false)) {
      if (await ui.refresh() || ui.isAnimated) ui.onChange();
    }
    if (quit.signal.reason?.error) throw quit.signal.reason.error;
  } finally {
    await ui.close();
  }
  return ui;
}
